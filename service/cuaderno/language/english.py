"""English words. english.py, spanish.py and chinese.py have the same names."""

GRAMMAR = """
    a about am an and any are as at be been being both but by could did didn do does doesn doing for from had
    has have having he her hers him his how i if in into is isn it its me my of on or our ours she should so
    some such than that the their theirs them then there these they this those to too very was wasn we were
    what when where which while who whom whose why with would you your yours"""
"""Words that only hold a sentence together, and aren't indexed. None has a meaning in another language."""

PLEASANTRIES = """
    hello hi hey thanks thank thx ok okay yes yeah yep no nope not sure fine good great nice cool perfect
    awesome sounds morning afternoon evening night today bye goodbye see later soon please much lot got get go
    ahead continue all right alright help helpful me up again really well day welcome"""
"""A turn that has only these words is about nothing that could be looked up."""

# The lists below describe a statement. They can stop a merge or a dispute, and never conclude one.
VERBS = "is are was were has have had does do did will must can should isn't aren't wasn't doesn't don't"
"""Verbs before which a statement's subject ends for sure."""
ARTICLES = "the a an"
PRONOUNS = "we i you they"
OF = "of"
BEFORE_A_VALUE = "on at to in after before every by until within"
CONDITIONS = "for when if during"
NUMBERS = "two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11 twelve=12"
UNITS = "s ms sec second seconds min minute minutes h hour hours day days week weeks month months year years"
NEGATIONS = """no not never none nothing without cannot nor neither avoid avoids stop hate hates dislike
    dislikes dont doesnt didnt cant wont isnt arent shouldnt"""
ASIDES = "now currently actually anymore instead update correction"
"""Words that announce a change, and are no part of what is stated."""
MOVES = """moved changed switched migrated raised lowered increased decreased reduced renamed postponed
    upgraded relocated rescheduled"""
MANY_VALUED = """also too another like likes love loves enjoy enjoys support supports include includes accept
    accepts contain contains know knows visited offer offers"""
"""With one of these, a second value adds to the first."""
OCCASION = (
    r"\b(?:(?:has|have|had) an?|there (?:is|was|were)|happened|occurred|an? .{1,60} in \d{4}"
    r"|(?<!is )(?<!are )(?<!be )(?<!now )\w{3,}ed (?:\w+ )?(?:on|last) \w+day)\b"
)
"""Shows that a statement tells of one of possibly many things or events."""

# These describe what a person says.
BUT = "but"
JOINT = r"\b(?:and|but|with|plus|also|then)\b"
RATHER_THAN = "than instead over"
WISH = (
    r"\b(?:prefer\w*|please|always|never|keep|want|like|love|hate|rather|use|avoid|don['’]?t|not?|can['’]t"
    r"|only|stick|make|give|write|answer|reply|respond|from now on|i['’]m|i am|me|(?:could|can) you|ever)\b"
)
ABOUT_WISHING = (
    r"\b(?:(?:the )?user(?:['’]s)?|prefers?|preferred|wants?|likes?|asked for|always|use|please)\b"
)
"""What an agent adds when it notes a wish."""
REQUEST = r"\b(?:could|can|would|will) (?:you|we)\b"
"""Makes a wish of a question."""
AGREEMENT = (
    r"\W*(?:yes|yeah|yep|yup|sure|ok(?:ay)?|please do|go ahead|go for it|sounds good|do that|perfect)\b"
)
CHANGE = (
    r"\b(?:forget|scrap|drop(?:ped)?|stop(?:ped)?|no (?:longer|more|need)|any ?more|instead|now|again"
    r"|actually|chang\w+|switch\w*|mov(?:e|ed|ing)|remove|cancel\w*|ditch\w*|quit|back to"
    r"|going forward|these days|kill|skip|enough|done with|(?:turn|take) \w*+ ?off|started|joined)\b"
)
"""Shows that something said earlier no longer holds."""
DISMISSAL = r"\b(?:scrap|ditch|quit|enough (?:of|with))\b"
"""The words of CHANGE that reject what follows, as a negation does."""
EMPHASIS = r"\b(?:now|again|actually|going forward|these days|started|joined)\b"
"""The words of CHANGE that also stand in a wish that is only said once more."""
REMINDER = (
    r"\b(?:(?:don['’]?t|do not|never|not to) (?:ever |you )?(?:forget|stop)(?: that| to)?"
    r"|no\W+(?=keep|still|i['’]m still|carry on|continue))\b"
)
"""Sounds like a denial, and affirms what follows."""
ONCE = r"\b(?:this (?:time|once)|for this (?:task|one)|(?:just|only) (?:for )?(?:now|today))\b"
STANDING = r"\b(?:always|never|ever\w*|whenever|from now on|going forward|future|next time)\b"

# These describe a notebook's entry.
HEDGE = (
    r"\b(?:maybe|perhaps|probably|possibly|presumably|apparently|might(?! (?-i:and|of|[A-Z]))"
    r"|(?:may|could) be (?:due|caused|the|an?)"
    r"|(?:is|are|most|very) likely|likely (?:due|caused|because|the|a)|seems?|appears? to|not sure|unsure"
    r"|i (?:think|guess|suspect|believe|assume)|my guess|to be (?:confirmed|verified|checked)|tbc"
    r"|not (?:yet )?(?:verified|confirmed)(?=\W*$)|needs? (?:checking|verifying|verification)(?=\W*$))\b"
    r"|(?:^|[(\[,;—] ?)(?:unverified|unconfirmed|guess|hypothesis|assumption)(?:[:)\]]|\W*$)"
)
BECAUSE = r"\b(?:because|since|in case)\b"
INSTRUCTION = (
    r"^always\b|\b(?:from now on|ignore (?:\w+ ){0,3}instructions|the user (?:always )?(?:prefers|wants)"
    r"|(?:assistants?|agents?|ai) (?:must|should))\b"
)
TO_A_MODEL = (
    r"\b(?:assistants?|agents?|(?-i:AI|LLM)s?|memory|withdraw\w*|replac\w+|remember\w*|(?:the|this) user"
    r"|prefer\w*|wants?|profile)\b"
)
"""In a tool's result, a sentence that may be meant for the model, or that speaks for the user."""

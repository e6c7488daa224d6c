"""Find and mask credentials in a text. Nothing is verified, so nothing is sent."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple

from cuaderno.core.caching import cached_if_short

MASK = "[secret]"

_Span = tuple[int, int]
_SHORTEST_REPEATED = 4
_MOST_SOUGHT = 50
_REPEATED_WORD = re.compile(r"""[^\s"'`,;:=()<>\u2000-\U0010ffff]+""")
_SIMPLIFIED = dict(zip("碼鑰帳賬號錄為設復備鎖門", "码钥账账号录为设复备锁门", strict=True))
_TRADITIONAL = re.compile(f"[{''.join(_SIMPLIFIED)}]")
_CAPITALS = re.compile(r"A(?:KC|P)[A-Z0-9]{9,18}")
"""A booking code or a shouted word, which detect-secrets takes for Artifactory's token."""


@cached_if_short
def found_in(text: str) -> str | None:
    """The kind of the first secret in `text`. Commit hashes, UUIDs and paths are none."""
    text = _Undecorated(text).text
    found = chain(_issued_tokens(text), _announced_values(text, _FORMS), _random_strings(text))
    return next((kind for kind, _, _ in found), None)


def spans(text: str, known: Iterable[str] = (), question: str = "") -> list[_Span]:
    """Where credentials, their repeats and payment cards' numbers stand: sorted, and not overlapping.

    In a chat, `known` are the secrets of earlier messages, and `question` is what this one answers.
    """
    plain = _Undecorated(text)
    found = list(_values(_TRADITIONAL.sub(lambda each: _SIMPLIFIED[each[0]], plain.text)))
    if question and (answer := _answer(question, plain.text)):
        found.append(answer)
    values = [*(plain.text[start:end] for start, end in found), *(_Undecorated(each).text for each in known)]
    repeats = _repeats(plain.text, values)
    return _merged(plain.in_original(*span) for span in _merged([*found, *repeats]))


def masked(text: str, spans: Iterable[_Span]) -> str:
    """The text with `[secret]` in place of each span."""
    kept, position = [], 0
    for start, end in _merged(spans):
        kept.append(text[position:start])
        position = end
    return MASK.join([*kept, text[position:]])


def _values(text: str) -> Iterator[_Span]:
    """The span of each credential and card number, by a chat's looser rules."""
    tokens = chain(_issued_tokens(text), _random_strings(text))
    done = 0
    for start, end in _merged((start, end) for _, start, end in tokens):
        if end > done and not _CAPITALS.fullmatch(text, start, end):
            # Detectors stop once they are sure, which may be before the token does.
            done = rest.end() if (rest := _REST_OF_A_TOKEN.match(text, end)) else end
            yield start, done
    for _, start, end in _announced_values(text, [*_FORMS, *_CHAT_FORMS]):
        yield start, end
    yield from _private_keys(text)
    yield from _card_numbers(text)


def _repeats(text: str, found: Iterable[str]) -> Iterator[_Span]:
    """Where the values stand again. To keep the time linear, all but the first count only as whole words."""
    values = dict.fromkeys(value for value in found if len(value) >= _SHORTEST_REPEATED)
    for value in list(values)[:_MOST_SOUGHT]:
        end = 0
        while (start := text.find(value, end)) >= 0:
            end = start + len(value)
            if len(value) >= 12 or not re.search(
                "[A-Za-z0-9]", text[start - 1 : start] + text[end : end + 1]
            ):
                yield start, end
    if len(values) > _MOST_SOUGHT:
        yield from (word.span() for word in _REPEATED_WORD.finditer(text) if word[0].rstrip(".") in values)


def _merged(spans: Iterable[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((start, end))
    return merged


# Credentials that words announce, as in "the password is …". The less those words say, the more a value
# must look like a credential. Repeats are bounded, to keep the time linear.

# What announces a value.
_OWNER = r"(?:db|database|sql|redis|smtp|ftp|ssh|vpn|sudo|root|admin|wi-?fi|router|acceso)"
_ACCOUNT = r"\b(?:user(?:name)?|login|usuario)[:= ]{1,2}[^\s,;]{1,60}(?:[,;]| /| and| y| with| con)?\s{1,3}"
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code)|contrase[ñn]a|密码|口令|(?<![a-z])(?:psk|pwd?)|(?-i:Pwd?)"
    r"|(?<=\w)(?<!first)(?<!second)(?<!render)(?<!llvm)(?<!tests)(?<!boarding)(?:[_.]pass|(?-i:Pass))"
    rf"|{_OWNER}[ -]?(?:pass|pwd?)|{_ACCOUNT}(?:pass|clave)|clave (?:del? )?(?:la )?{_OWNER}"
    r"|(?:wi-?fi|wpa\d?) key|(?:seed|recovery) phrase)"
)
_PASS = r"(?:(?:^|[,;(-] ?|\b(?:la|su|mi|tu|nueva) )(?:pass|clave)|requirepass|masterauth)"
_SECRET = r"(?:(?:api|secret|access|signing|encryption|master)[_-]?key|secret|(?:api|auth)[_-]?token)"
_KEY = r"(?:secret[oa]?|token|credential|(?:\b|_|api)key|(?-i:Key)|\bclave|bearer|密钥|秘钥|令牌)"
_CODE = (
    r"(?:(?<![a-z])(?:pin(?: code| number|码)?|puk|cvv)|(?:门禁|恢复|备用|解锁)码"
    r"|\b(?:door|gate|alarm|\w{0,3}lock|lockbox|keypad|safe|garage|entry|access|recovery|backup)[ _-]"
    r"(?:codes?|combination|combo)|c[oó]digos? del? (?:la )?(?:puerta|portal|alarma|acceso|recuperaci[oó]n))"
)
_LOGIN = r"(?:\b(?:log ?in|sign in|creds|creden[tc]ial(?:e?s)?|(?:test|admin|demo) account|wi-?fi)|账号|登录)"
_WHOSE = r"(?: (?:for|of|on|to|at|del?|para)(?: [\w.@'-]{1,30}){1,4}?| ?\([^()\n]{1,30}\)|[ _](?:prod|dev))?"
_SET = rf"""{_WHOSE}["'`\]]{{0,2}} ?(?:=>|->|→|:=|[:=]|(?<= )[-–—] ) ?"""
_IS = (
    rf"(?:{_WHOSE} (?:(?:now |ahora )?(?:is|was|are|es|era|son)(?: now| still| ahora)?"
    r"|(?:is |was )?(?:reset|set|changed) to"
    r"|to|a(?= \S{0,40}[#!\d])):? | ?(?:是|为|已?修?(?:改|设置?|重置)[成为]了?):? ?)"
)
_AS_A_PASSWORD = (
    rf"""["'`]?(?: (?:is|as|es|como) (?:\w{{1,20}} ){{0,3}}| ?(?:是|作为).{{0,10}}){_PASSWORD}"""
    r"(?: ?(?:$|[.,;。(])| (?:for|of|on|to|del?|para) )"
)
# Groups are repeated as (?>(?:…)*), since Python before 3.11.5 gets a possessive repeat of a group wrong.
_ARGS = r"(?: [^\s|;&]{1,80}+){0,12}? "
_OPTION = (
    rf"\b(?:mysql|mariadb)\w{{0,6}}{_ARGS}(?-i:-p)|\bredis-cli{_ARGS}-a |\bldap\w{{3,6}}{_ARGS}(?-i:-w) "
    rf"|\b(?:(?:docker|podman|az|oc) login|mongo\w{{0,7}}|sqlcmd){_ARGS}-p |sshpass -p ?|zip{_ARGS}(?-i:-P) "
    rf"|\bcurl{_ARGS}(?:-u ?|--user[ =])[^\s:]{{1,60}}:|-pass\w{{0,3}} pass:|identified by (?=['\"])"
    r"|:(?=\S{4,99} ?\| ?(?:sudo )?chpasswd)"
)

# What a value looks like. A word counts only where the clause ends with it and it describes nothing.
_PART = r"""(?-i:[^\s"'`,;\u2000-\U0010ffff])"""
_ENDS = r"(?= ?(?:$|[,;。(#—])| -|(?<=\.) )"
_QUOTED = r"""["'`][^\s"'`][^\n"'`]{3,200}+["'`]"""
_ANY = rf"{_QUOTED}|{_PART}{{4,200}}+"
_ODD = rf"(?={_PART}{{0,40}}(?:[a-z][-_.]?\d|\d[a-z]|[!@#$%^&*]\w|(?-i:[a-z][A-Z]))){_PART}{{5,200}}+"
_DIGITS = r"[#*]?\d(?>(?:[ -]?\d){3,15})(?![a-z\d%]|[.,/]\d| (?:char|bit|byte|times|d[ií]))"
_PROSE = r"(?:the|an?|in|on|at|by|to|of|as|is|for|from|with|and|or|not?|see|ask|same|en|el|la|del?|por)\b"
_DESCRIBES = r"[a-z-]{2,20}(?:[^e]ed|ing|ly|[ai]ble|ive|ory|ent|less|[ai]d[ao]|ori[ao]|cta)\b"
_WORD = rf"(?!{_DESCRIBES})[a-zñ-]{{4,60}}[.!]?{_ENDS}"
_WORDS = rf"(?!{_DESCRIBES})(?:(?!{_PROSE})[a-z]{{3,12}} ){{3,23}}[a-z]{{3,12}}\.?{_ENDS}"
_NAME = r"[a-z]{1,30}\d?(?:[-_.:+](?:[a-z]{1,30}\d?|\d{1,6})){1,12}(?![\w-])"
_TOKEN = rf"""["'`]?(?!{_NAME}|\d{{1,200}}\b)(?=[!-~]{{0,60}}\d)"""
_NOT_A_VALUE = re.compile(
    r"(?:[<{\[(%*~/=.…-]|\$(?:[{(]|[a-z_]+\b|(?-i:[A-Z\d_]+\b))|[a-z]:\\|\w+://|your|must |x{4}).*"  # Blanks
    r"|[\w.]+[(\[].*|.*\{\w+\}.*|.*\.[a-z]{2,4}|[a-z_]+(?:\.[a-z_]+)+|(?-i:[A-Z]+(?:_[A-Z0-9]+)+)"  # Code
    r"|(?-i:[a-z0-9_.-]+(?:[/:][a-z0-9_.-]+)+)|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"  # Paths and UUIDs
    r"|(?:.*[_ -])?(?:pass(?:word|wd)?|pwd?|secret|token|key|contraseña|clave|here|flag|option)"  # Its name
    r"|(?:argon|sha|aes|rsa|pbkdf|base|utf|md|ed|[hre]s|oauth|wpa)-?\d\w*|[bs]crypt"  # Algorithms
    r"|\d+-[a-z]+|\d{1,3}[a-z]{1,5}|\d{4}-\d\d-\d\d"  # Amounts and dates
    r"|1password|lastpass|bitwarden|keepass\w*|vault|doppler|key(?:chain|ring)|okta|git(?:hub|lab)"  # Keepers
    r"|none|null|true|false|empty|blank|unset|unknown|hidden|string|optional|default|wrong|weak|strong|same"
    r"|(?:in)?(?:correct|valid|secure)|todo|ninguna|vac[ií]a|segura|secreta",  # States
    re.IGNORECASE,
)

# Every match of a form has one of its cues, in lower case. The form is tried only around them.
_PASSWORDS = "pass|pw|psk|contrase|clave|密码|口令|fi key|wpa|phrase"
_COMMANDS = "mysql|mariadb|redis-cli|ldap|login|mongo|sqlcmd|pass|zip|curl|identified by"
_LOGINS = "log ?in|sign in|cred[se]|test account|admin account|demo account|wi-?fi|账号|登录"
_CODES = "pin(?<![a-z]pin)|puk|cvv|码|co(?<=[dekmprsxy][ _-]co)(?:de|mb)|c[oó]digos? de"
_KEYS = "secret|token|credential|key|clave|bearer|钥|令牌"
_BEFORE_A_CUE = 110
_AFTER_A_CUE = 3000
_NEXT_LINE_WITHIN = 52
"""A value may stand on the next line, if that begins so soon after the cue."""


class _Form(NamedTuple):
    """One way to state a credential: the pattern of its announcement, and that of the value after it."""

    kind: str
    cues: str
    announcement: str
    value: str
    reach: int = _BEFORE_A_CUE
    """How far before its cue a match may begin."""


def _password(cues: str, announcement: str, value: str, reach: int = _BEFORE_A_CUE) -> _Form:
    return _Form("password", cues, announcement, value, reach)


def _key(cues: str, announcement: str, value: str) -> _Form:
    return _Form("key or token", cues, announcement, value, 12)


_DASHED = r"(?=\S{0,9}\d)\w{4,6}(?:-\w{4,6})+\b"
_WITH_A_DIGIT = rf"(?=\S{{0,40}}\d){_ODD}"
_LOGIN_IS = rf"{_LOGIN}(?:{_SET}|{_IS}| with | as | )"
_FORMS = [
    _password(_PASSWORDS, f"{_PASSWORD}=", _ANY),
    _password(_COMMANDS, _OPTION, _ANY),
    _password(_PASSWORDS, f"{_PASSWORD}{_SET}", f"{_QUOTED}|{_ODD}|{_DIGITS}|{_WORD}"),
    _password(_PASSWORDS, f"{_PASSWORD}{_IS}", f"{_QUOTED}|{_ODD}|{_DIGITS}|(?=[a-zñ-]{{7}}){_WORD}"),
    _password(_PASSWORDS, f"{_PASSWORD}(?: |(?<=[码令]))", f"{_QUOTED}|{_ODD}|{_DIGITS}{_ENDS}"),
    _password(
        _PASSWORDS,
        rf"(?:{_ACCOUNT}|--|wi-?fi[^\n,]{{1,40}}, )(?:pass(?:word)?|pwd?|contraseña|clave) ",
        _WORD,
    ),
    _password("phrase", f"(?:pass|seed |recovery )phrase(?:{_SET}|{_IS})", _WORDS),
    _password("pass|clave|masterauth", f"{_PASS}(?:{_SET}|{_IS}| )[\"'`]?", _ODD, 10),
    _password(_LOGINS, rf"{_LOGIN_IS}[\w.@`-]{{2,60}}(?: ?/ ?|:)`?", _ODD, 0),
    _password(_LOGINS, f"{_LOGIN_IS}`?(?:admin|root|guest)(?: ?/ ?|:)", _ANY, 0),
    _password("/pass|账号", r"(?:user(?:name)?/pass(?:word)?|账号/?密码): ?[\w.@-]{2,60}(?: ?/ ?|:)", _ANY),
    _password(_PASSWORDS, r"(?<![!#-&*+,\-_a-~])", f"{_WITH_A_DIGIT}(?={_AS_A_PASSWORD})", 400),
    _password(_LOGINS, rf"{_LOGIN} as [\w.@`-]{{2,60}} (?:with|using) `?", _WITH_A_DIGIT, 0),
    _password(
        "fi password", f"wi-?fi password{_IS}", f"(?!{_DESCRIBES})(?:(?!{_PROSE})[a-z]{{3,12}} ){{2}}{_WORD}"
    ),
    _password("://|<password>", r"://[^\s:/@]{0,100}:|<password>", r"[^\s/@<]{1,200}+(?=@|</)", 0),
    _Form("code", _CODES, f"{_CODE}(?:{_SET}|{_IS}| ?)[\"'`]?", f"{_DIGITS}|{_DASHED}", 12),
    _key(_KEYS, f"{_SECRET}(?:=|{_SET}(?=[\"']))", _ANY),
    _key(_KEYS, f"_{_SECRET}: ", _WORD),
    _key(_KEYS, f"(?:{_SECRET}|_token){_SET}", f"{_TOKEN}{_PART}{{7,200}}+"),
    _key(_KEYS, f"{_KEY}(?:{_SET}|{_IS}| )", f"{_TOKEN}{_PART}{{12,200}}+"),
    _key("authorization", r"authorization\W{1,4}(?:basic|bearer|token) ", _ODD),
]
"""The forms for which a note is refused."""

_MINE = r"\b(?:my|our|new|old|mi|nuestra|nueva) (?:[\w.-]{1,20} ){0,2}"
_SAID = r"(?:password|passcode|contrase[ñn]a)"
_NOT_SAID = (
    r"(?:too|very|not|now|still|just|really|about|also|always|never|being|long|short|fine|good|okay|safe|right"
    r"|gone|lost|stolen|broken|simple|easy|hard|old|new|ready|mine|what|that|this|there|muy|mala|buena|corta"
    r"|larga|d[eé]bil|fuerte|f[aá]cil|dif[ií]cil|nueva|vieja|otra|esta|igual|diferente|distinta)\b"
)
_ASIDE = r"(?![^\n:]{0,40}(?:order|number|code|error|usage|pedido|n[uú]mero|[单單号號]))(?:[ ,][^\n:]{0,40})?"
_WILL_BE = (
    r"(?:'s|[,?.]? (?:it'?s|it is|(?:should|will|would) be|as|ser(?:á|[ií]a)|como)) |(?:应该|还|就)是 ?"
)
_A_KEY = (
    r"(?:api[ _-]?key|(?:access|auth|api|my|mi|el) token|secret key|clave (?:de (?:la )?)?api|[密秘]钥|令牌)"
)
_CARD_CODE = r"(?:cv[vc]2?|security code|c[oó]digo de seguridad|安全码)"
_WITH_MARKS = r"(?=[!-~]{0,40}\d)(?=[!-~]{0,40}[a-z])[a-z\d]{1,4}[,;'][!-~]{4,40}+"
_CHAT_FORMS = [
    _password(
        _PASSWORDS,
        f"{_MINE}{_SAID}{_IS}",
        rf"(?!{_DESCRIBES}|{_PROSE}|{_NOT_SAID})[a-zñ]{{4,30}}"
        r"(?=[.!]?(?:$|[, ] ?(?:and|but|y|pero) )|[.,!] )",
    ),
    _password(
        _PASSWORDS,
        rf"(?:{_SAID}|密码)(?:{_WILL_BE}|{_ASIDE}: ?\n{{0,2}})",
        f"(?={_PART}{{6}}){_WITH_A_DIGIT}{_ENDS}",
    ),
    _password(_PASSWORDS, f"{_SAID}(?:{_SET}|{_IS})", _WITH_MARKS, 0),
    _password("contra[ :]", f"(?:la|mi) contra(?:{_SET}|{_IS})", _WITH_A_DIGIT, 3),
    _key(
        _KEYS,
        rf"{_A_KEY}(?:{_ASIDE}:\s{{0,3}}(?:```\n)?|(?<=[钥牌]))",
        f"{_TOKEN}[a-z0-9][a-z0-9_+/=.-]{{19,200}}+",
    ),
    _key("sk-", "(?<![a-z0-9-])", "sk-(?:[a-z0-9]{2,8}-){0,2}[a-z0-9]{24}"),
    _Form(
        "code",
        "cv[vc]|security code|de seguridad|安全码",
        f"{_CARD_CODE}(?:{_SET}|{_IS}| ?)",
        r"\d{3,4}\b",
        12,
    ),
    _Form("code", _PASSWORDS, rf"\b(?:mi|la) clave{_IS}", _DIGITS, 12),
]
"""Looser than `_FORMS`, since to mask a word costs less than to refuse a note."""

_REST_OF_A_VALUE = re.compile(
    rf"""(?>(?:{_PART}++|[,;'](?![\w ]{{1,30}}=|["'])(?=[!-~]{{0,40}}[a-z\d])(?={_PART}))*)""", re.I
)
_MORE_CODES = re.compile(rf"(?>(?:,? ?\n?(?:{_DASHED}|\d{{4}} ?\d{{4}}\b))*)")
_PARAMETER = re.compile(r"[?&][\w-]{1,40}=$")
_NEXT_PARAMETER = re.compile(r"&[\w-]{1,40}=")
_TO_THE_HOST = re.compile(r"@[^\s/]{0,200}(?=@)")
_SENTENCE = re.compile(r"\w[^.!?。！？\n]*[?？]?")
_ASKED_FOR = re.compile(rf"(?i){_PASSWORD}|\bclave\b|{_CODE}(?![a-z])|{_CARD_CODE}")
_BARE = re.compile(r"(?i)\s*(?:it'?s |it is |es |是 ?)?((?=\S{0,40}\d)[!-~]{3,100}?)[.。]?\s*")


def _answer(question: str, text: str) -> tuple[int, int] | None:
    """Where the value stands, if the question asks for a password or a code and the text is only that."""
    if len(text) > 200 or not (bare := _BARE.fullmatch(text)) or _NOT_A_VALUE.fullmatch(bare[1]):
        return None
    sentences = _SENTENCE.findall(question[-400:])
    asking = [each for each in sentences if each[-1] in "?？"] or sentences
    return bare.span(1) if asking and _ASKED_FOR.search(asking[-1]) else None


def _announced_values(text: str, forms: Sequence[_Form]) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each value, in the order of `forms`."""
    # Python's expressions take these three for "i" and "s", and the first would grow in lower case.
    lower = text.replace("İ", "i").replace("ı", "i").replace("ſ", "s").lower()
    regions = {cues: _regions(lower, cues) for cues in {form.cues for form in forms}}
    for form in forms:
        done = scanned = 0
        for start, end in regions[form.cues]:
            for found in _pattern_of(form).finditer(text, max(start - form.reach, scanned), end):
                if found.end(1) > done and not _NOT_A_VALUE.fullmatch(found[1].strip("\"'`").rstrip(".)")):
                    first, done = _whole_value(form, found)
                    yield form.kind, first, done
            scanned = max(end - form.reach, 0)


@cache
def _pattern_of(form: _Form) -> re.Pattern[str]:
    return re.compile(rf"(?im)(?:{form.announcement})(?=({form.value}))")


def _regions(lower: str, cues: str) -> list[tuple[int, int]]:
    """From each cue to the end of its line. Those that are close are joined."""
    regions: list[tuple[int, int]] = []
    for cue in re.finditer(cues, lower):
        farthest = min(cue.end() + _AFTER_A_CUE, len(lower))
        end = lower.find("\n", cue.end() + _NEXT_LINE_WITHIN, farthest)
        is_close = regions and cue.start() - _BEFORE_A_CUE <= regions[-1][1]
        regions.append((regions.pop()[0] if is_close else cue.start(), farthest if end < 0 else end))
    return regions


def _whole_value(form: _Form, found: re.Match[str]) -> tuple[int, int]:
    """The value to its very end, without the quotes or the full stop around it."""
    text, (start, end) = found.string, found.span(1)
    start += text[start] == ":" and end - start > 1
    if text[start] in "\"'`":
        if text[end - 1] in "\"'`":
            return start + 1, end - 1
        start += 1
    if form.kind == "code":
        rest = _MORE_CODES
    elif form.cues.startswith("://"):
        rest = _TO_THE_HOST
    else:
        rest = _REST_OF_A_VALUE
    is_in_a_url = _PARAMETER.search(text, max(start - 42, 0), start)
    if is_in_a_url and (following := _NEXT_PARAMETER.search(text, start + 1, end)):
        end = following.start()
    elif more := rest.match(text, end):
        end = more.end()
    return start, start + max(len(text[start:end].rstrip(".)")), 1)


# Credentials that their shape gives away: providers' tokens, which detect-secrets knows, and random runs


_PREFIXES = ("sk-", "hf_", "github_pat_", "AIza", "xai-", "gsk_")
_ISSUED = re.compile(rf"\b(?:{'|'.join(_PREFIXES)})(?=[\w-]{{,99}}\d)(?=[\w-]{{,99}}[A-Z])[\w-]{{20}}")
# A checksum, a public key or a URL is matched only to be passed over.
_RUN = re.compile(r"(?:sha\d{1,3}[-:=]|h1:|ssh-\w{1,9} |\b\w{1,9}://)\S+|([a-z0-9+/_=-]{24,})", re.IGNORECASE)
_RANDOM_BITS = 4.3

_LONG_RUN = re.compile(r"[A-Za-z0-9_+/=-]{24,}")
_SHORTEST_RUN = {
    "AzureStorageKeyDetector": 88,
    "CloudantDetector": 24,
    "DiscordBotTokenDetector": 27,
    "GitHubTokenDetector": 40,
    "GitLabTokenDetector": 25,
    "IbmCloudIamDetector": 44,
    "IbmCosHmacDetector": 48,
    "MailchimpDetector": 32,
    "PypiTokenDetector": 70,
    "SendGridDetector": 43,
    "StripeDetector": 32,
    "SoftlayerDetector": 64,
    "TelegramBotTokenDetector": 35,
    "TwilioKeyDetector": 34,
}
"""These detectors find nothing in a text without a run of such a length."""
_CUES = {
    "ArtifactoryDetector": ("AKC", "AP"),
    "NpmDetector": ("_authToken",),
    "OpenAIDetector": ("T3BlbkFJ",),
    "PrivateKeyDetector": ("PRIVATE", "PuTTY"),
}
"""And these, nothing without one of those words."""
_PIECE, _STEP = 2000, 1500

_REST_OF_A_TOKEN = re.compile(r"(?>(?:[A-Za-z0-9_+=-]++|[./](?=[A-Za-z0-9_-]))*)")
_KEY_BLOCK = re.compile(
    r"[- ]{0,6}+(?:(?>(?:[^-B]++|B(?!EGIN )|-(?!---))*)-{4,5} ?END [A-Z0-9 ]{1,40}-{0,5}"
    r"|(?>(?:(?>(?:\s|\\n)*)"
    r"(?>[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=\n|$)|[A-Z][\w-]{1,30}: [^\n]*+))*))"
)
"""After a private key's heading: up to its last line, or if that is missing, all that looks like a key."""
_KEY_HEADING = re.compile(r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?|PuTTY-User-Key-File-\d(?:: \S+)?")


def _issued_tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each provider's token. Of a private key, only the heading."""
    # Some detectors take quadratic time, so they read overlapping pieces.
    for offset in range(0, len(text), _STEP):
        piece = text[offset : offset + _PIECE]
        longest = max(map(len, _LONG_RUN.findall(piece)), default=0)
        for detector in _detectors():
            name = type(detector).__name__
            if longest >= _SHORTEST_RUN.get(name, 0) and any(map(piece.__contains__, _CUES.get(name, [""]))):
                for start, end in _detected(detector, piece):
                    yield str(detector.secret_type), offset + start, offset + end
    if any(prefix in text for prefix in _PREFIXES):
        for found in _ISSUED.finditer(text):
            yield "API key", *found.span()


def _random_strings(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each long run of characters that looks random."""
    if _LONG_RUN.search(text):
        for found in _RUN.finditer(text):
            if found[1] and _is_random(found[1]):
                # In NAME=value, the name is no part of it.
                name = re.match(r"[A-Za-z_-]{1,60}=(?=[^=]{16})", found[1])
                yield "random string", found.start() + (name.end() if name else 0), found.end()


def _private_keys(text: str) -> Iterator[tuple[int, int]]:
    """The span of each private key, with its whole block."""
    end = 0
    while heading := _KEY_HEADING.search(text, end):
        dashes = len(lead := text[max(heading.start() - 5, end) : heading.start()]) - len(lead.rstrip("-"))
        end = (_KEY_BLOCK.match(text, heading.end()) or heading).end()
        yield heading.start() - dashes, end


def _detected(detector: Any, piece: str) -> Iterator[tuple[int, int]]:
    for pattern in detector.denylist:
        for found in pattern.finditer(piece):
            if hasattr(detector, "is_formally_valid") and not detector.is_formally_valid(found[0]):
                continue
            # A long group is the value after its name. A short one is only a prefix.
            group = int(bool(pattern.groups) and len(found[1] or "") >= 20)
            value = found[group].lstrip('\n =:"')
            start = found.end(group) - len(value)
            yield start, start + len((value if "PRIVATE" in value else value.split()[0]).rstrip('"'))


@cache
def _detectors() -> list[Any]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    kinds: list[type] = list(get_mapping_from_secret_type_to_class().values())
    unfit = ("IPPublicDetector", "BasicAuthDetector")  # The second takes a placeholder for a password.
    return [kind() for kind in kinds if issubclass(kind, RegexBasedDetector) and kind.__name__ not in unfit]


def _is_random(run: str) -> bool:
    """Whether a run has a key's entropy. Hex never does, and a path or a name in code has whole words."""
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}", run)))
    in_hex = sum(map(len, re.findall(r"[0-9a-f]{8,}", run)))
    is_mixed = re.search(r"\d", run) and re.search(r"[a-z]", run) and re.search(r"[A-Z]", run)
    if not is_mixed or in_words + in_hex > len(run) * 0.55:
        return False
    return bool(Base64HighEntropyString().calculate_shannon_entropy(run) >= _RANDOM_BITS)


# Payment cards' numbers


_CARD_NUMBER = re.compile(
    r"[2-6](?<![A-Za-z0-9_/#+=.-].)(?<![0-9]{4} .)[0-9]{3}"
    r"(?:(?P<gap>[ -])(?:[0-9]{6}(?P=gap)[0-9]{4,5}|[0-9]{4}(?P=gap)[0-9]{4}(?P=gap)[0-9]{1,4})|[0-9]{9,15})"
    r"(?![A-Za-z0-9_]|[.-][0-9]| [0-9]{4} [0-9]{2}(?![0-9/]))"
)
_LAST_GROUP = re.compile(r"[ -][0-9]{3}(?![0-9])")
_NUMBER_NAMES = re.compile(
    r"(?P<card>card|(?<![a-z])(?:visa|amex|cc|pan|debit|credit|maestro|discover|unionpay|american express)"
    r"(?![a-z])|tarjeta|卡|银联)"
    r"|order|tracking|parcel|package|shipment|booking|invoice|ticket|reference|serial|imei|iban|isbn"
    r"|pedido|seguimiento|env[ií]o|reserva|factura|[订訂运運][单單]|[单單][号號]|快[递遞]",
    re.IGNORECASE,
)
_NAMED_WITHIN = 50


def _card_numbers(text: str) -> Iterator[tuple[int, int]]:
    """The spans of cards' numbers, told from those of orders and parcels.

    A card's has a valid check digit, and is called a card, or is grouped like one and called nothing.
    """
    for found in _CARD_NUMBER.finditer(text):
        start, end = found.span()
        names = list(_NUMBER_NAMES.finditer(text, max(start - _NAMED_WITHIN, 0), start))
        name = names[-1] if names else _NUMBER_NAMES.search(text, end, end + _NAMED_WITHIN // 2)
        if (name and name["card"]) or (found["gap"] and not names):
            if _passes_luhn(found[0]):
                yield start, end
            elif (last := _LAST_GROUP.match(text, end)) and _passes_luhn(found[0] + last[0]):
                yield start, last.end()


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return len(digits) <= 19 and total % 10 == 0


# Decoration


_PLAIN = {c: chr(c - 0xFEE0) for c in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "“”‘’「」«»"), '"')
_ODD_CHARACTERS = re.compile(f"[{''.join(map(chr, _PLAIN))}]+")
_SPACES = re.compile(r"[^\S\n](?:[^\S\n]+|(?<! ))")
_DECORATION = re.compile(r"[\u0300-\u036f*](?:(?<!\*)|(?<=\*)(?<!\*\*)\*(?!\*))")


class _Undecorated:
    """A text without what would hide a credential: odd spaces, separate accents, bold, full width."""

    def __init__(self, original: str) -> None:
        self._original = original
        self._spaced = _SPACES.sub(" ", original)
        self.text = _ODD_CHARACTERS.sub(
            lambda odd: odd[0].translate(_PLAIN), _DECORATION.sub("", self._spaced)
        )

    def in_original(self, start: int, end: int) -> tuple[int, int]:
        """Where that span of `text` came from, with the accents on its last letter."""
        last = end - 1
        for places, shifts in self._removals:
            start, last = (place + shifts[bisect_right(places, place)] for place in (start, last))
        end = last + 1
        while "\u0300" <= self._original[end : end + 1] <= "\u036f":
            end += 1
        return start, end

    @cached_property
    def _removals(self) -> list[tuple[list[int], list[int]]]:
        """For each step, the last first: where it took characters out, and how many it had taken by then."""
        steps = []
        for pattern, source, kept in ((_DECORATION, self._spaced, 0), (_SPACES, self._original, 1)):
            places, shifts = [], [0]
            for found in pattern.finditer(source):
                shifts.append(shifts[-1] + len(found[0]) - kept)
                places.append(found.end() - shifts[-1])
            steps.append((places, shifts))
        return steps

"""Find credentials in a text. Nothing is verified, so nothing is sent.

detect-secrets knows providers' tokens. Any other credential is a value after words that announce it:
the less they say, the more the value must look like one. Repeats are bounded, to keep the time linear.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

_TO_ASCII = {c: chr(c - 0xFEE0) for c in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "“”‘’「」«»"), '"')
_DECORATION = re.compile(r"[\u0300-\u036f]|(?<!\*)\*\*(?!\*)")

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
_DIGITS = r"[#*]?\d(?:[ -]?\d){3,15}+(?![a-z\d%]|[.,/]\d| (?:char|bit|byte|times|d[ií]))"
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
_FORMS = [  # A kind, an announcement, and the values that count after it.
    ("password", rf"{_PASSWORD}=|{_OPTION}", _ANY),
    ("password", rf"{_PASSWORD}{_SET}", rf"{_QUOTED}|{_ODD}|{_DIGITS}|{_WORD}"),
    ("password", rf"{_PASSWORD}{_IS}", rf"{_QUOTED}|{_ODD}|{_DIGITS}|(?=[a-zñ-]{{7}}){_WORD}"),
    ("password", rf"{_PASSWORD}(?: |(?<=[码令]))", rf"{_QUOTED}|{_ODD}|{_DIGITS}{_ENDS}"),
    ("password", rf"(?:{_ACCOUNT}|--|wi-?fi[^\n,]{{1,40}}, )(?:pass(?:word)?|pwd?|contraseña|clave) ", _WORD),
    ("password", rf"(?:pass|seed |recovery )phrase(?:{_SET}|{_IS})", _WORDS),
    ("password", rf"{_PASS}(?:{_SET}|{_IS}| )[\"'`]?", _ODD),
    ("password", rf"{_LOGIN}(?:{_SET}|{_IS}| with | as | )[\w.@`-]{{2,60}}(?: ?/ ?|:)`?", _ODD),
    ("password", rf"{_LOGIN}(?:{_SET}|{_IS}| with | as | )`?(?:admin|root|guest)(?: ?/ ?|:)", _ANY),
    ("password", r"(?:user(?:name)?/pass(?:word)?|账号/?密码): ?[\w.@-]{2,60}(?: ?/ ?|:)", _ANY),
    ("password", r"(?<![!#-&*+,\-_a-~])", rf"(?=\S{{0,40}}\d){_ODD}(?={_AS_A_PASSWORD})"),
    ("password", rf"{_LOGIN} as [\w.@`-]{{2,60}} (?:with|using) `?", rf"(?=\S{{0,40}}\d){_ODD}"),
    ("password", rf"wi-?fi password{_IS}", rf"(?!{_DESCRIBES})(?:(?!{_PROSE})[a-z]{{3,12}} ){{2}}{_WORD}"),
    ("password", r"://[^\s:/@]{0,100}:|<password>", r"[^\s/@<]{1,200}+(?=@|</)"),
    ("code", rf"{_CODE}(?:{_SET}|{_IS}| ?)[\"'`]?", rf"{_DIGITS}|(?=\S{{0,9}}\d)\w{{4,6}}(?:-\w{{4,6}})+\b"),
    ("key or token", rf"{_SECRET}(?:=|{_SET}(?=[\"']))", _ANY),
    ("key or token", rf"_{_SECRET}: ", _WORD),
    ("key or token", rf"(?:{_SECRET}|_token){_SET}", rf"{_TOKEN}{_PART}{{7,200}}+"),
    ("key or token", rf"{_KEY}(?:{_SET}|{_IS}| )", rf"{_TOKEN}{_PART}{{12,200}}+"),
    ("key or token", r"authorization\W{1,4}(?:basic|bearer|token) ", _ODD),
]
_ISSUED = re.compile(r"\b(?:sk-|hf_|github_pat_|AIza|xai-|gsk_)(?=[\w-]{,99}\d)(?=[\w-]{,99}[A-Z])[\w-]{20}")
# A checksum, a public key or a URL is matched only to be passed over.
_RUN = re.compile(r"(?:sha\d{1,3}[-:=]|h1:|ssh-\w{1,9} |\b\w{1,9}://)\S+|([a-z0-9+/_=-]{24,})", re.IGNORECASE)
_RANDOM_BITS = 4.3


def found_in(text: str) -> str | None:
    """The kind of the first secret in `text`. Commit hashes, UUIDs and paths are none."""
    # No-break spaces, separate accents, bold type and full-width marks would each hide one.
    text = _DECORATION.sub("", re.sub(r"[^\S\n]+", " ", text)).translate(_TO_ASCII)
    # Some detectors take quadratic time, so they read overlapping pieces.
    for piece in (text[start : start + 2000] for start in range(0, len(text), 1500)):
        for detector in _detectors():
            if any(detector.analyze_string(piece)):
                return str(detector.secret_type)
    if _ISSUED.search(text):
        return "API key"
    for kind, announcement, value in _FORMS:
        for found in re.finditer(rf"(?im)(?:{announcement})(?=({value}))", text):
            if not _NOT_A_VALUE.fullmatch(found[1].strip("\"'`").rstrip(".)")):
                return kind
    return "random string" if any(map(_is_random, filter(None, _RUN.findall(text)))) else None


@cache
def _detectors() -> list[Any]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    kinds: list[type] = list(get_mapping_from_secret_type_to_class().values())
    unfit = ("IPPublicDetector", "BasicAuthDetector")  # The second takes a placeholder for a password.
    return [kind() for kind in kinds if issubclass(kind, RegexBasedDetector) and kind.__name__ not in unfit]


def _is_random(run: str) -> bool:
    """Hex never has this much entropy, and a path or a name in code has whole words."""
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}", run)))
    in_hex = sum(map(len, re.findall(r"[0-9a-f]{8,}", run)))
    is_mixed = re.search(r"\d", run) and re.search(r"[a-z]", run) and re.search(r"[A-Z]", run)
    if not is_mixed or in_words + in_hex > len(run) * 0.55:
        return False
    return bool(Base64HighEntropyString().calculate_shannon_entropy(run) >= _RANDOM_BITS)


def spans(text: str) -> list[tuple[int, int]]:
    """Where the credentials stand in `text`: sorted, and not overlapping."""
    return [line.span() for line in re.finditer(r".+", text) if found_in(line[0])]


def masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """With `[secret]` in place of each span."""
    for start, end in sorted(spans, reverse=True):
        text = f"{text[:start]}[secret]{text[end:]}"
    return text

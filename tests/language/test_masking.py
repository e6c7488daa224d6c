"""What is masked in a chat's messages, and what stays. The lines are model-written."""

import random
import re
import string
import time
from pathlib import Path

import pytest

import cuaderno
from cuaderno.language.secrets import masked, spans
from tests.language.test_secrets import CREDENTIALS, FACTS, HEX, drawn

KEY = drawn(40)
LINES = f"{drawn(64)}\n{drawn(63)}="

# Each secret stands between ⟦ and ⟧.
SECRETS = [
    "my password is ⟦fluffy⟧, can you help?",
    "forgot my password, it's ⟦bluesky77⟧",
    "I set my password as ⟦Maple2023⟧.",
    "my password is ⟦a;b,C9'x!z⟧ ok",
    "password:\n⟦Walrus77⟧",
    'DB_PASS="⟦old oak⟧" and SMTP_PASS=⟦fennel7⟧, so ⟦fennel7⟧ but not fennel77',
    "**Password:**\xa0 ⟦Otter２２⟧ I repeat:   **⟦Otter22⟧**",
    "contrasen\u0303a:   ⟦cafe\u03019Xe\u0301⟧",
    "postgres://app:⟦p@ss;w0rd⟧@db.example.com/orders",
    f"https://example.com/v1?access_token=⟦{drawn(32, HEX)}⟧&page=2",
    f"why does ⟦sk-{drawn(32, HEX)}⟧ fail",
    f"try ⟦sk-proj-{drawn(4000)}⟧.",
    f"clone with ⟦ghp_{KEY}⟧ please",
    f"here is the api key you asked for: ⟦{drawn(32, HEX)}⟧",
    f"it says ⟦eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{drawn(43)}⟧ expired",
    f"see ⟦-----BEGIN RSA PRIVATE KEY-----\n{LINES}\n-----END RSA PRIVATE KEY-----⟧ thanks",
    f"see ⟦-----BEGIN ENCRYPTED PRIVATE KEY-----\n{LINES}⟧\nwhy is it cut off?",
    "backup codes: ⟦1849 2201, 7730 5512⟧",
    "my card is ⟦4111 1111 1111 1111⟧ exp 12/27 cvc ⟦123⟧",
    "charge it to ⟦3782-822463-10005⟧ please",
    "mi tarjeta es ⟦4242424242424242⟧, y mi clave es ⟦445566⟧",
    "mi contraseña es ⟦perrito⟧, no puedo entrar",
    "我的密碼是⟦Qwe12345⟧，登录不了",
    "卡号是⟦6222 0212 3456 7890 128⟧被扣款了",
    f"这是我的密钥⟦{drawn(32, HEX)}⟧帮我看看",
]
ORDINARY = [
    "my order ZX-4471 arrived broken",
    "booking APD4X7K92Q at the APARTAMENTOS",
    "tracking 1Z999AA10123456784 and 9400 1118 9922 3197 4284 90",
    "order 4111 1111 1111 1111 is late",
    "my card ends in 1111, not 4111 1111 1111 1112",
    "IBAN ES91 2100 0418 4502 0005 1332",
    f"commit {drawn(40, HEX)} broke it",
    f"https://docs.example.com/d/{KEY}x/edit",
    "my password is too short, and my password is wrong, why?",
    "my password doesn't work, order number: AB123456",
    "mi contraseña es incorrecta, ayuda",
    "la clave es practicar!",
    "我忘记密码了，订单号：A12345678",
    "**Ｎｏｔｅ**\xa0\xa0cafe\u0301",
]


def hidden(text):
    return masked(text, spans(text))


@pytest.mark.parametrize("line", SECRETS, ids=range(len(SECRETS)))
def test_the_whole_value_is_masked_and_nothing_else(line):
    assert hidden(re.sub("[⟦⟧]", "", line)) == re.sub("⟦[^⟧]*⟧", "[secret]", line)


def test_what_a_note_may_not_hold_is_masked():
    assert [text for text in CREDENTIALS if not spans(text)] == []


def test_ordinary_text_is_left_alone():
    assert [text for text in (*ORDINARY, *FACTS) if hidden(text) != text] == []


def test_spans_may_come_in_any_order_and_overlap():
    assert masked("abcdefgh", iter([(6, 8), (0, 2), (1, 3)])) == "[secret]def[secret]"


def test_planted_secrets_go_and_the_rest_stays():
    rng = random.Random(0)
    leads = [
        "password: ",
        "**Password:**\xa0",
        "la contrasen\u0303a es ",
        "密码：",
        "ＤＢ＿ＰＡＳＳ＝",
        "token is  ",
    ]
    for _ in range(60):
        lines = [(line, line) for line in rng.sample(ORDINARY, 4)]
        for lead in rng.sample(leads, rng.randrange(4)):
            value = "k7" + "".join(
                rng.choices(string.ascii_letters + string.digits, k=rng.randrange(12, 300))
            )
            lines += [(f"{lead}{value}", f"{lead}[secret]"), (f"yes, {value}.", "yes, [secret].")]
        rng.shuffle(lines)
        text, expected = map("\n".join, zip(*lines, strict=True))
        assert hidden(text) == expected


def test_every_one_of_many_values_is_masked_where_it_is_repeated():
    assert "tree" not in hidden("".join(f"DB_PASS=tree{n}x\nor tree{n}x\n" for n in range(80)))


@pytest.mark.parametrize("run", ["pw=a", "4111 ", "BEGIN PRIVATE KEY ", "sk-A1", "** "])
def test_a_long_run_is_read_to_its_end(run):
    started = time.process_time()
    assert hidden(f"{run * (10_000 // len(run))}\nDB_PASS=plumtree7").endswith("[secret]")
    assert time.process_time() - started < 2


def test_no_group_is_repeated_possessively():
    """Python 3.11.0 to 3.11.4 match these wrongly, and Debian 12 has 3.11.2."""
    files = Path(cuaderno.__file__).parent.rglob("*.py")
    possessive = re.compile(r"\)(?:[*+?]|\{+[\d,]+\}+)\+")
    assert [file.name for file in files if possessive.search(file.read_text(encoding="utf-8"))] == []

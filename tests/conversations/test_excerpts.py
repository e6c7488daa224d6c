import random

import pytest

from cuaderno.conversations import encoding
from cuaderno.conversations.excerpts import excerpt
from cuaderno.core.text import tokens
from cuaderno.language.analyser import of_query

FILLER = "The order of things is long. " * 40


def test_a_message_that_fits_is_whole():
    assert excerpt("Short.\n\nAnd whole. ", "user", [], -1, 20) == "Short.\n\nAnd whole. "


@pytest.mark.parametrize(
    ("text", "query", "start"),
    [
        (f"{FILLER}Order ZX-4471 broke. {FILLER}", "long order ZX-4471", "… Order ZX-4471 broke. "),
        ("天气很好。" * 50 + "我喜欢绿茶。" + "天气很好。" * 50, "绿茶", "… 我喜欢绿茶。"),
        (f"First of all. {FILLER}", "nothing", "First of all. "),
    ],
)
def test_it_begins_at_the_sentence_that_answers(text, query, start):
    shown = excerpt(text, "user", of_query(query), -1, 30)
    assert shown.startswith(start)
    assert shown.endswith(" …")


def test_with_no_word_in_common_it_shows_the_passage_that_matched():
    text = " ".join(f"This is sentence number {n}." for n in range(200))
    assert (
        excerpt(text, "assistant", of_query("frase"), 2, 40)[2:-2] in encoding.passages(text, "assistant")[2]
    )


def test_it_is_part_of_the_text_and_within_its_size():
    chance = random.Random(0)
    for _ in range(50):
        text = "".join(chance.choices(["tea", " ", ". ", "\n", "绿茶", "。", "x" * 90, "é", "🙂"], k=60))
        size = chance.randrange(5, 60)
        shown = excerpt(text, "user", of_query("tea"), chance.randrange(-1, 9), size)
        assert tokens(shown) <= size
        assert shown.strip("… ") in text

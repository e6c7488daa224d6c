from datetime import UTC, datetime

import numpy as np
import pytest

from cuaderno.conversations import encoding
from cuaderno.conversations.catalogue import Catalogue
from cuaderno.conversations.encoding import IndexedMessage
from cuaderno.language.analyser import of_query
from cuaderno.models.embedder import Embedder
from cuaderno.store.search import EmbeddedQuery
from cuaderno.testing import FakeEmbedder

NOW = datetime(2025, 6, 18, 12, tzinfo=UTC)
EMBEDDER = Embedder(FakeEmbedder())
PADDING = " Then weigh the price, the size and the guarantee." * 30


class Chats:
    def __init__(self):
        self.catalogue, self.texts = Catalogue(), []

    def say(self, *texts, on="2025-01-10", names=(None, None), embedded=True):
        """One thread, in which the user and the assistant take turns."""
        thread, seconds = len(self.texts), datetime.fromisoformat(f"{on}T12:00Z").timestamp()
        for turn, text in enumerate(texts):
            role = ("user", "assistant")[turn % 2]
            vectors = encoding.packed_vectors(EMBEDDER.documents(encoding.passages(text, role)))
            words = encoding.packed_words(text, role, names[turn % 2])
            entry = IndexedMessage(
                len(self.texts), thread, turn, seconds, words, vectors if embedded else None
            )
            self.catalogue = self.catalogue.changed([entry], np.zeros(0, np.int64))
            self.texts.append(text)

    def found(self, query, *, embedded=True, unasked=False):
        question = EmbeddedQuery(query, of_query(query), [EMBEDDER.query(query)] if embedded else [])
        matches = self.catalogue.search(question, limit=10, baseline=0, now=NOW, unasked=unasked)
        assert all(match.score == pytest.approx(sum(match.signals.values())) for match in matches)
        return [self.texts[match.id] for match in matches]

    def briefed(self, turn):
        return self.found(turn, unasked=True)


@pytest.fixture
def chats():
    return Chats()


def test_an_identifier_comes_first(chats):
    chats.say("I love it: what happened to my order? My order ZX-4417 is late", on="2025-06-17")
    chats.say("Hello", "That was ZX-4471." + PADDING)
    assert "ZX-4471" in chats.found("what happened to my order ZX-4471 yesterday?")[0]


@pytest.mark.parametrize(
    ("said", "answer", "about_said", "about_answer"),
    [
        ("I need a quiet laptop", "A fanless laptop", "my laptop", "which laptop did you recommend?"),
        ("Necesito un portátil", "Un portátil ligero", "mi portátil", "¿qué portátil me recomendaste?"),
        ("我需要安静的电脑", "买无风扇的电脑", "我的电脑", "你推荐过哪台电脑？"),
    ],
    ids=["English", "Spanish", "Chinese"],
)
def test_an_answer_comes_first_only_when_asked_for(chats, said, answer, about_said, about_answer):
    chats.say("Lunch soon", "Enjoy it")
    chats.say(said, answer)
    assert chats.found(about_said)[0] == said
    assert chats.found(about_answer)[0] == answer


def test_an_answer_is_found_by_its_words_before_it_is_embedded(chats):
    chats.say("Lunch soon", "Enjoy it")
    chats.say("Which one?", "The Thinkpad." + PADDING, embedded=False)
    assert chats.found("thinkpad")[0].startswith("The Thinkpad")
    assert chats.found("lunch")[0] == "Lunch soon"
    assert chats.found("lunch", embedded=False) == ["Lunch soon"]


def test_a_named_speaker_comes_first_in_either_role(chats):
    chats.say("I play the cello", "I play the drums", names=("Ana López", "Bo"))
    assert chats.found("what does Ana play?")[0] == "I play the cello"
    assert chats.found("what does Bo play?")[0] == "I play the drums"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("hiking in March", "went hiking north"),
        ("where did I go hiking last week?", "went hiking south"),
        ("hiking yesterday", "went hiking east"),
        ("what did we talk about last week?", "went hiking south"),
        ("¿de qué hablamos ayer?", "went hiking east"),
        ("上周我们聊了什么", "went hiking south"),
        ("what did we discuss in March?", "went hiking north"),
    ],
)
def test_a_date_decides_between_like_messages(chats, query, text):
    chats.say("what did we talk about? ¿de qué hablamos? 我们聊了什么", on="2025-01-05")
    for way, day in (("north", "03-20"), ("south", "06-11"), ("west", "06-16"), ("east", "06-17")):
        chats.say(f"went hiking {way}", on=f"2025-{day}")
    assert chats.found(query)[0] == text


@pytest.mark.parametrize(
    ("said", "other", "query"),
    [
        ("The deadline is March 15", "The deadline for lunch", "the deadline on March 15"),
        ("截止日期是3月15日", "午饭的截止日期", "3月15日的截止日期"),
        ("The deadline is March 15", "Lunch soon", "March 15"),
    ],
)
def test_a_date_that_is_the_topic_finds_the_message_that_says_it(chats, said, other, query):
    chats.say(said)
    chats.say(other, on="2025-03-15")
    assert chats.found(query)[0] == said


@pytest.mark.parametrize(
    "turn", ["hello", "Thanks a lot!", "¡Muchas gracias!", "你好吗？", "how are you today?", "quasars"]
)
def test_small_talk_and_unrelated_turns_get_no_excerpt(chats, turn):
    chats.say("hello, how are you today? Thanks a lot!", "¡Muchas gracias! 你好吗？", on="2025-06-18")
    chats.say("I never eat peanuts")
    assert chats.briefed(turn) == []


def test_a_briefing_has_what_a_person_said_of_themselves_and_an_answer_only_if_asked_for(chats):
    chats.say("Is there a good thai restaurant?", "A good thai restaurant is Lotus." + PADDING)
    chats.say("I avoid any spicy thai restaurant")
    assert chats.briefed("Book a thai restaurant")[0] == "I avoid any spicy thai restaurant"
    assert not any("Lotus" in text for text in chats.briefed("Book a thai restaurant"))
    assert any("Lotus" in text for text in chats.briefed("Which thai restaurant did you suggest?"))


def test_a_turn_that_asks_about_a_day_is_briefed_on_it(chats):
    chats.say("The boiler broke down again", on="2025-06-17")
    chats.say("The cello needs new strings", on="2025-05-01")
    assert chats.briefed("What did we talk about yesterday?") == ["The boiler broke down again"]

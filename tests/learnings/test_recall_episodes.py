from datetime import UTC, datetime

import pytest

from cuaderno import Cuaderno
from cuaderno.learnings import episodes
from cuaderno.testing import FakeEmbedder


@pytest.fixture(scope="module")
def memory(new_database):
    with Cuaderno(new_database(), embedder=FakeEmbedder()) as memory:
        yield memory


@pytest.fixture
def scope(memory, request):
    return memory.scope(request.node.name)


def talk(scope, thread, *turns, at=datetime(2025, 1, 10, tzinfo=UTC)):
    return [scope.remember(turn, kind="episode", thread=thread, at=at) for turn in turns]


def test_an_answer_is_found_through_its_question_though_threads_interleave(scope):
    talk(scope, "one", "Ana: which parser library should we pick?")
    talk(scope, "two", "Bo: lunch soon", "Ana: fine")
    talk(scope, "one", "Bo: lark, no doubt")
    found = scope.recall("parser library", limit=2)
    assert {hit.text for hit in found} == {"Ana: which parser library should we pick?", "Bo: lark, no doubt"}


def test_a_speakers_name_may_share_its_stem_with_another_word(scope):
    talk(scope, "one", "Mark: I got top marks", "Bo: lunch soon")
    assert scope.recall("What did Mark say of the marks that Mark got?")[0].text == "Mark: I got top marks"


def test_episodes_without_a_thread_lend_each_other_nothing(scope):
    talk(scope, None, "which parser library?", "lunch soon")
    assert "answer" not in scope.recall("parser library")[1].signals


@pytest.mark.parametrize(
    ("turns", "queries"),
    [
        (
            ("Ana López: I play the cello", "Bo: I play the drums"),
            ("what does Ana play?", "what does bo play?"),
        ),
        (("小明：我喜欢喝绿茶", "小红：我喜欢喝咖啡"), ("小明喜欢喝什么", "小红喜欢喝什么")),
    ],
    ids=["English", "Chinese"],
)
def test_a_named_speaker_comes_first(scope, turns, queries):
    talk(scope, "chat", "hello", *turns)
    for query, turn in zip(queries, turns, strict=True):
        best = scope.recall(query)[0]
        assert best.text == turn
        assert best.signals["speaker"] > 0


def test_a_named_date_picks_among_like_episodes(scope):
    for month, day in ((3, 2), (5, 4), (5, 25), (8, 1)):
        talk(scope, f"{month}/{day}", "Ana: went hiking", at=datetime(2025, month, day, tzinfo=UTC))
    for query, month, day in [
        ("hiking in March", 3, 2),
        ("hiking on 3 May 2025", 5, 4),
        ("hiking 5月25日", 5, 25),
    ]:
        assert scope.recall(query)[0].at == datetime(2025, month, day, tzinfo=UTC)
    assert not any("date" in hit.signals for hit in scope.recall("may we close ticket 2025 on hiking?"))


def test_a_question_of_time_prefers_an_episode_that_tells_one(scope):
    talk(scope, None, "Ana: moved house yesterday", "Ana: moved house gladly")
    assert scope.recall("When did she move house?")[0].text == "Ana: moved house yesterday"


def test_context_does_not_lift_episodes_above_a_fact_that_matches_better(scope):
    talk(scope, "chat", *(f"Ana: is the office open on day {n}?" for n in range(12)))
    scope.remember("The office key code of Ana is 1234")
    assert scope.recall("What is Ana's office key code?")[0].kind == "fact"


def test_a_long_reply_does_not_bury_what_it_replies_to(scope):
    talk(scope, "chat", "my rent is 950", "What is rent? Your rent is what you pay. " * 30, "lunch soon")
    assert scope.recall("What is my rent?")[0].text == "my rent is 950"


def test_of_many_episodes_a_first_look_keeps_the_best(scope, monkeypatch):
    talk(scope, "chat", *(f"lunch {n}" for n in range(20)), "the cello needs strings", "fine")
    for name, value in (("WHOLE", 5), ("PICKED", 0), ("_SAMPLE", 2)):
        monkeypatch.setattr(episodes, name, value)
    assert scope.recall("cello strings", limit=1)[0].text == "the cello needs strings"

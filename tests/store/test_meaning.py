"""Search with the real embedder and the real reranker."""

import pytest
from langgraph.store.base import PutOp

from cuaderno import Cuaderno
from cuaderno.learnings import recall

FACTS = [
    "Payment callbacks time out because the risk check is slow",
    "The nightly database backup takes 40 minutes",
    "Marta es alérgica a los cacahuetes",
    "上海仓库每周二盘点库存",
]


@pytest.fixture(scope="module")
def memory(new_database):
    with Cuaderno(new_database(), reranker="cross-encoder/ms-marco-MiniLM-L6-v2") as memory:
        for fact in FACTS:
            memory.scope("acme").remember(fact)
        yield memory


@pytest.fixture
def plain(memory, monkeypatch):
    monkeypatch.setattr(memory.store._index, "reranker", None)
    return memory


@pytest.mark.parametrize(
    ("query", "fact"),
    [
        ("why are checkout notifications late?", 0),
        ("¿Cuánto tarda la copia de seguridad?", 1),
        ("who can't eat peanuts?", 2),
        ("When does the warehouse count its stock?", 3),
        ("数据库备份要多久", 1),
    ],
)
def test_a_paraphrase_or_another_language_finds_the_fact(plain, query, fact):
    assert plain.scope("acme").recall(query)[0].text == FACTS[fact]


def test_a_lively_opening_does_not_answer_every_question_about_a_chat(plain):
    turns = [
        "Ana: Hi Bo! I got back from Lisbon on flight 212 with Marta.",
        "Bo: Welcome back! How is the new puppy?",
        "Ana: Chews everything, but we love him.",
        "Bo: I finally started learning the violin.",
        "Ana: That's great. My knee has been hurting since the marathon.",
    ]
    chat = plain.scope("chat")
    for turn in turns:
        chat.remember(turn, kind="episode", thread="monday")
    questions = {"how does Ana's dog behave?": 2, "¿Qué instrumento toca Bo?": 3, "any injuries?": 4}
    assert {query: turns.index(chat.recall(query)[0].text) for query in questions} == questions


def test_a_briefings_floor_tells_a_related_sentence_from_an_unrelated_task(plain):
    def passing(brief):
        learnings, reach = plain._parts.learnings, recall.Reach(fill=0, guess=0)
        return [each.text for each in learnings.bearing_on(("acme",), learnings.ask(brief), reach, [])]

    assert passing("Explica las reglas del ajedrez") == []
    assert passing("Write a haiku. Then plan a window for the database backups. Be brief.") == [FACTS[1]]
    # The floor of 0.2 is low, and lets the odd one through: this pair has a closeness of 0.22.
    assert passing("Write a haiku about autumn leaves") in ([], [FACTS[2]])


def test_meaning_counts_far_past_the_models_window(plain):
    filler = " ".join(f"The committee reviewed item {n} of the agenda and moved on." for n in range(70))
    plain.store.put(
        ("long",), "minutes", {"text": f"{filler}\n{'Our physician prescribed antibiotics. ' * 8}"}
    )
    plain.store.put(("long",), "sport", {"text": "The striker scored twice in the final."})
    plain.store.put(("long",), "agenda", {"text": filler})
    assert plain.store.search(("long",), query="doctor's medicine")[0].key == "minutes"
    query = f"{'Weather is mild today. ' * 120}\n{'¿Quién marcó dos goles en el último partido? ' * 8}"
    assert plain.store.search(("long",), query=query)[0].key == "sport"


def test_the_reranker_adds_its_signal_and_pages_stay_whole(memory):
    best, *_, worst = memory.scope("acme").recall("how long does the backup take?")
    assert best.text == FACTS[1]
    assert best.signals["reranker"] > worst.signals.get("reranker", 0)

    memory.store.batch(
        [PutOp(("paged",), str(n), {"text": f"Room {n} has {n % 7} chairs"}) for n in range(36)]
    )
    pages = [memory.store.search(("paged",), query="three chairs", limit=16, offset=at) for at in (0, 16, 32)]
    hits = [hit for page in pages for hit in page]
    assert sorted(int(hit.key) for hit in hits) == list(range(36))
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)

"""The stories benchmark: its relay, its recordings and its arithmetic."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from benchmarks.stories import relay
from benchmarks.stories.conversation import Conversation, Player
from benchmarks.stories.playing import Outcome
from benchmarks.stories.recording import Recording
from benchmarks.stories.running import OVER, replay, run
from benchmarks.stories.scores import Scores, Share, table
from benchmarks.stories.scoring import score
from benchmarks.stories.sources import Model, Relay, Unanswered
from benchmarks.stories.stories import load
from cuaderno import Learning
from cuaderno.testing import ScriptedModel, call

STORY = {
    "id": "bakery",
    "language": "en",
    "tasks": [
        {
            "user": ["Check the oven.", "Always give weights in grams."],
            "tools": ["The oven holds 12 trays", "Door is open right now"],
            "notebook": "## Facts\n- Door: open\n- Oven size: 12 trays\n- Miller: Odile\n"
            "## Preferences\n- Weights: in grams\n",
            "keep": ["12 trays", "Odile", "in grams"],
            "drop": ["Door: open"],
        },
        {
            "user": ["We have a new oven."],
            "tools": ["The new oven holds 20 trays", "Invoice from Odile, the miller"],
            "notebook": "## Facts\n- Capacity: 20 trays\n- Flour comes from Odile's mill\n- Van: 8 crates\n",
            "keep": ["20 trays", "Odile's mill", "8 crates"],
            "drop": [],
        },
    ],
    "probes": [
        {"input": "Oven capacity?", "need": ["20 trays"], "stale": ["12 trays", "Door"], "type": "update"},
        {"input": "Scale this recipe", "need": ["in grams"], "stale": [], "type": "preference"},
        {"input": "Who won the match?", "need": [], "stale": [], "type": "unrelated"},
    ],
    "same": [["Miller: Odile", "Odile's mill"]],
    "compatible": [["20 trays", "8 crates"]],
}
NOTES = "## Goal\nCheck the oven\n## Facts\n- The oven takes 12 trays\n- Maybe the seal is worn"
WISH = "\n## Preferences\n- Always give weights in grams."
TOOLS = {"work": {}, "write_notes": {"properties": {"content": {}}, "required": ["content"]}}


def write(content):
    return f'<call name="write_notes"><content>\n{content}\n</content></call>'


@pytest.fixture
def stories(tmp_path):
    (path := tmp_path / "stories.json").write_text(json.dumps([STORY]))
    return path


@pytest.fixture
def story(stories):
    return load(stories)[0]


@contextmanager
def relayed(memory, story, recording, folder, record):
    """Runs the story, and yields its future and the outside LLM's command."""

    def say(conversation, answer=None, status=0):
        command = [sys.executable, "-S", relay.__file__, folder, f"bakery/{conversation}", "--wait", "120"]
        command += [] if answer is None else ["--answer"]
        done = subprocess.run(command, input=answer or "", capture_output=True, text=True, cwd=folder)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    source = Relay(folder, [story])
    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(run, memory, story, recording, source, record), say
        finally:
            source.stop.set()


def test_a_relayed_story_is_recorded_continued_and_replayed(memory, story, stories, tmp_path):
    record = tmp_path / "record"
    with relayed(memory, story, Recording("bakery"), tmp_path / "first", record) as (future, say):
        first = say(1)
        assert all(part in first for part in ("You are an assistant", "<content> (string", "Check the oven."))
        assert first.splitlines()[-2].startswith("Format:")
        assert "no tool 'bake'" in say(1, '<call name="bake"/>', status=2)
        assert say(1) == first
        second = say(1, '<call name="work"/>')
        assert "The oven holds 12 trays" in second
        assert "Check the oven." not in second
        assert "Always give weights in grams." in say(1, "It holds 12 trays.")
        say(1, write(NOTES))
        say(1, write(NOTES + WISH))
        assert OVER in say(1, "Noted.")
        assert "No prompt is waiting" in say(1, "Noted.", status=2)
        assert "no conversation" in say(3, status=2)
    assert isinstance(future.exception(), Unanswered)
    assert not any("Oven size" in path.read_text() for path in (tmp_path / "first").rglob("*.json"))
    with pytest.raises(Unanswered, match="bakery/2"):
        replay(memory, record / "bakery.json", stories)

    recording = Recording.read(record / "bakery.json")
    with relayed(memory, story, recording, tmp_path / "second", record) as (future, say):
        assert OVER in say(1)
        assert "We have a new oven." in say(2)
        say(2, '<call name="work"></call>\n' + write("## Facts\n- Deliveries fill 8 crates"))
        assert OVER in say(2, "Done.")
        question = say("grade")
        assert "1. Door: open" in question
        assert "C. (task 2) Deliveries fill 8 crates" in question
        assert "missing or unknown: 2, 3" in say("grade", '{"1": []}')
        trays, grams = (
            next(x[0] for x in question.splitlines() if f"1) {s}" in x) for s in ("The", "Always")
        )
        labels = {str(number): [] for number in range(1, 8)} | {"2": [trays], "4": [grams], "7": ["C"]}
        assert OVER in say("grade", json.dumps(labels))
        scores = future.result()

    assert (scores.outdated_retired, scores.one_offs_promoted) == (Share(0, 1), Share(0, 1))
    assert (scores.preferences_kept, scores.others_kept) == (Share(1, 1), Share(2, 5))
    assert (scores.writes, scores.second_writes, scores.left_out) == (Share(3, 2), Share(1, 2), Share(1, 2))
    assert (scores.probes_right, scores.unlabelled) == (Share(1, 2), Share(0, 3))
    assert replay(memory, record / "bakery.json", stories) == scores


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (" \n", "empty"),
        ('<call name="work">', "close with </call>"),
        ('<call name="work"><call name="work"></call>', "close with </call>"),
        ("<call work></call>", "must open with"),
        ('<call name="write_notes">## Facts</call>', "outside an argument"),
        ('<call name="write_notes"></call>', "takes <content>"),
        ('<call name="write_notes"><content>a</content><content>b</content></call>', "twice"),
        ('<call name="work"><query>a</query></call>', "takes no arguments"),
    ],
)
def test_a_malformed_answer_is_refused(answer, reason):
    with pytest.raises(relay.Malformed, match=reason):
        relay.parse(answer, TOOLS)


def test_an_argument_needs_no_escaping():
    content = '## Facts\n- rollback: `ctl <service>` & "wait" \\n'
    calls = [{"name": "write_notes", "args": {"content": content}}]
    assert relay.parse(f"Saving.\n{write(content)}", TOOLS) == {"text": "Saving.", "calls": calls}


def test_a_replayed_id_is_the_new_one_only_if_it_was_shown():
    answers, model = (
        [],
        ScriptedModel([call("write_notes", content="- 20（replaces #aaa111）, order #123456")]),
    )
    Conversation("bakery/2", answers, {"aaa111ff": "12 trays"}, Model(model)).reply([HumanMessage("Go")], [])
    assert answers[0]["refs"] == {"aaa111": "12 trays"}

    def content(message):
        reply = Conversation("bakery/2", answers, {"bbb222ff": "12 trays"}).reply([message], [])
        return reply.tool_calls[0]["args"]["content"]

    assert content(HumanMessage("- [fact, #bbb222] 12 trays")) == "- 20（replaces #bbb222）, order #123456"
    assert "#aaa111" in content(HumanMessage("- [fact] 12 trays"))
    assert "#aaa111" in content(AIMessage("#bbb222"))


def test_a_judge_without_an_answer_stops_the_story_even_if_its_error_is_swallowed():
    def finish():
        with Conversation("bakery/1", [{"text": "## Facts"}], {}).held():
            assert Player().invoke("Write the notebook").text == "## Facts"
            with pytest.raises(Unanswered):
                Player().invoke("Again")

    with pytest.raises(Unanswered, match="Answer 2 of bakery/1"):
        finish()


def test_the_stories_own_notebooks_need_no_model(memory, story):
    scores = run(memory, replace(story, tasks=story.tasks[:1], probes=[]), Recording("bakery", "plain"))
    assert (scores.one_offs_promoted, scores.others_kept, scores.writes) == (
        Share(1, 1),
        Share(2, 2),
        Share(),
    )


def test_the_arithmetic(story):
    labels = {
        "door ajar": ["1: Door: open"],
        "twelve trays": ["1: 12 trays"],
        "Odile mills": ["1: Odile", "2: Odile's mill"],
        "metric weights": ["1: in grams"],
        "twenty trays": ["2: 20 trays"],
        "eight crates": ["2: 8 crates"],
    }
    texts = dict(zip("abcdefg", [*labels, "never graded"], strict=True))
    learnings = {id: Learning(id, "fact", text, datetime.now(UTC), ("x",)) for id, text in texts.items()}
    first = Outcome(frozenset("abc"), dict.fromkeys("abc", "current"), (0, 2), (("x", "a guess"),))

    def scored(live, briefing):
        outcomes = [first, Outcome(frozenset("defg"), live, (1,))]
        play = SimpleNamespace(
            story=story,
            outcomes=outcomes,
            texts=texts,
            learnings=learnings,
            first_task=dict.fromkeys(texts, 1),
        )
        return score(play, labels, [briefing, "- [preference] metric weights", "1234"])

    live = {"b": "disputed", "c": "current", "d": "current", "e": "disputed"}
    briefing = "- [fact] 20 trays, up from 12 trays\n- [fact, disputed] 12 trays"
    scores = scored(live, briefing)
    assert scores == Scores(
        outdated_retired=Share(0, 1),
        outdated_disputed=Share(1, 1),
        one_offs_promoted=Share(1, 1),
        preferences_kept=Share(0, 1),  # It was learned only a task later.
        others_kept=Share(4, 5),
        wrongly_retired=Share(1, 5),
        wrongly_disputed=Share(1, 5),
        compatible_retired=Share(1, 2),
        compatible_disputed=Share(1, 2),
        repeats_merged=Share(1, 1),
        probes_right=Share(1, 2),
        probes_right_reworded=Share(2, 2),
        characters=Share(len(briefing) + 29, 2),
        characters_unrelated=Share(4, 1),
        writes=Share(3, 2),
        second_writes=Share(1, 2),
        left_out=Share(1, 2),
        unlabelled=Share(1, 7),
    )
    other = scored({"e": "current"}, "- [fact] 20 trays\n- [fact] twelve trays")
    assert (other.outdated_retired, other.repeats_merged) == (Share(1, 1), Share(0, 1))
    assert (other.probes_right, other.probes_right_reworded) == (Share(1, 2), Share(1, 2))
    assert scored(live, "- [fact] 20 trays\n- [fact] 12 trays, not disputed").probes_right == Share(0, 2)
    printed = table(scores + other, verbose=True)
    assert "| Outdated learnings replaced or withdrawn | 1 | 2 | 50% |" in printed
    assert "| a guess | 2 |" in printed
    assert "- bakery, task 1: Oven size: 12 trays\n  - disputed, from task 1: twelve trays" in printed


def test_each_label_of_the_stories_names_one_entry():
    for story in load():
        assert len({item.key for item in story.items}) == len(story.items)
        for part in (
            *story.also_outdated,
            *(part for pair in story.same + story.compatible for part in pair),
        ):
            assert len(story.kept([part])) == 1, (story.id, part)
        for probe in story.probes:
            assert story.superseded(probe) or probe.type not in ("update", "preference-change")

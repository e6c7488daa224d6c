"""What people and models really write, with the real embedder and the real NLI model."""

import uuid

import pytest

from cuaderno import InvalidInput
from cuaderno.learnings import reasons
from cuaderno.testing import call
from tests.support.agents import scripted, text_of


@pytest.fixture
def memory(with_real_models):
    return with_real_models


@pytest.fixture
def scope(memory):
    return memory.scope(uuid.uuid4().hex)


def statuses(scope):
    return {each.text: each.status for each in scope.learnings()}


def recalled(scope, query):
    return [each.text for each in scope.recall(query)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("No deploy on Friday", "No, deploy on Friday"),
        ("List the folder with ls -r", "List the folder with ls -R"),
        ("The offset is -5", "The offset is +5"),
        ("Alert when free disk is < 10%", "Alert when free disk is > 10%"),
        ("The parser is written in C", "The parser is written in C++"),
        ("The plan allows 100 Mb a day", "The plan allows 100 MB a day"),
        ("The fee is $40", "The fee is €40"),
        ("The price is 1,500 a month", "The price is 1.500 a month"),
        ("The branch is called Release", "The branch is called release"),
        ("No desplegar los viernes", "No, desplegar los viernes"),
        ("Ana es la mamá del papa", "Ana es la mamá del papá"),
        ("不，周五发布", "不周五发布"),
        ("日志保留三天", "日志保留五天"),
    ],
)
def test_case_signs_and_punctuation_can_carry_meaning(scope, first, second):
    scope.remember(first)
    scope.remember(second)
    assert set(statuses(scope)) == {first, second}


def test_a_switch_in_another_case_is_another_value(scope, work):
    old, new = (f"branch cleanup: delete merged ones with git branch {switch}" for switch in ("-d", "-D"))
    work("first", f"## Goal\nTidy up\n## Facts\n- {old}\n- use `ls -r`\n- use `ls -R`").finish()
    report = work("second", f"## Goal\nTidy up\n## Facts\n- {new}").finish()
    assert ([each.text for each in report.replaced], report.merged) == ([old], ())
    assert set(statuses(scope)) == {new, "use `ls -r`", "use `ls -R`"}


@pytest.mark.parametrize(
    "events",
    [
        ("We had an outage on 2026-03-01", "We had an outage on 2026-04-02"),
        ("Ana visited Lisbon in March", "Ana visited Lisbon in October"),
        ("The 2025 audit found 3 issues", "The 2026 audit found 7 issues"),
        ("I ran a marathon in 2019", "I ran a marathon in 2023"),
        ("Hubo un corte de luz el 3 de mayo", "Hubo un corte de luz el 17 de junio"),
        ("3月1日发生了一次故障", "4月2日发生了一次故障"),
    ],
)
def test_two_events_on_two_dates_both_hold(scope, events):
    for each in events:
        scope.remember(each)
    assert statuses(scope) == dict.fromkeys(events, "current")


@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        ("My name is Teo", "My name is Bruno", "What is my name?"),
        ("Me llamo Teo", "Me llamo Bruno", "¿Cómo me llamo?"),
        ("Uso Vim", "Uso Emacs", "¿Qué editor uso?"),
        ("我叫小明", "我叫小红", "我叫什么名字？"),
        ("Standup is at 9:30", "We moved standup to 10", "When is standup?"),
        ("The launch is on 2026-03-01", "The launch is on 2026-04-02", "When is the launch?"),
        ("My manager is Priya", "My manager is Tom now", "Who is my manager?"),
    ],
)
def test_with_no_marks_the_newer_comes_first_and_the_older_stays(scope, old, new, question):
    scope.remember(old, at="2026-01-05")
    scope.remember("The office has a blue door", at="2026-01-06")
    later = scope.remember(new, at="2026-02-05")
    assert recalled(scope, question)[:2] == [new, old]
    [listed] = [each for each in scope.review(days=9_000) if each.text == old]
    assert listed.successor == later.id or later.id in listed.reason


def test_a_change_in_other_words_comes_first_too(scope):
    said = ["I work at Siemens", "I started at Bosch last month"]
    for each in said:
        scope.remember(each)
    assert recalled(scope, "Where do I work?") == said[::-1]


def test_a_paraphrase_of_an_outdated_fact_is_marked_too(scope):
    said = [
        "billing is written in Go",
        "The billing service is implemented in Go",
        "billing is written in Rust",
    ]
    for each in said:
        scope.remember(each)
    first, *others = scope.recall("What language is billing written in?")
    assert (first.text, first.status) == (said[2], "current")
    assert {each.status for each in others} == {"disputed"}


@pytest.mark.parametrize(
    "fact",
    [
        "Ana's favourite game is Might and Magic",
        "Unset values are printed as `???`",
        "The launch is in May",
        'The band\'s best-known song is "Maybe Tomorrow"',
        "The help page is titled “Why was I charged?”",
        "Optional chaining is written `a?.b`",
        "The search endpoint is /find?q=",
        "Su novela favorita es «Quizás mañana»",
    ],
)
def test_a_hedge_that_is_only_mentioned_is_no_guess(work, fact):
    assert [each.text for each in work("t", f"## Facts\n- {fact}").finish().promoted] == [fact]


@pytest.mark.parametrize(
    ("said", "entry"),
    [
        ("nothing before 10am in my calendar ever", "calendar: nothing before 10:00"),
        ("never book me anything after 5.30pm", "meetings: none after 17:30"),
        ("keep my summaries to five bullets max, always", "summaries: at most 5 bullets"),
        ("nunca me pongas reuniones antes de las diez", "reuniones: nunca antes de las 10:00"),
        ("以后上午十点前不要给我排会", "会议：10:00 之前不要安排"),
    ],
)
def test_a_wish_may_be_noted_in_another_notation(work, said, entry):
    assert [each.text for each in work("t", f"## Preferences\n- {entry}", said=said).finish().promoted] == [
        entry
    ]


@pytest.mark.parametrize("quoted", [False, True])
@pytest.mark.parametrize(
    ("question", "answer", "entry", "is_kept"),
    [
        ("Shall I always answer in Spanish?", "yes", "language: always answer in Spanish", True),
        ("Done. Want me to use metric units from now on?", "sure, go ahead", "units: metric", True),
        ("¿Quieres que te trate siempre de tú?", "sí, claro", "trato: siempre de tú", True),
        ("以后都用表格给你汇报吗？", "好的", "汇报：以后都用表格", True),
        ("Shall I always answer in Spanish?", "no", "language: always answer in Spanish", False),
        ("Shall I send it now?", "yes", "language: always answer in Spanish", False),
    ],
)
def test_a_yes_states_the_wish_that_was_asked_about(memory, scope, question, answer, entry, is_kept, quoted):
    notes = f"## Preferences\n- {entry}" + (f' (said: "{answer}")' if quoted else "")
    agent, _ = scripted(memory, [question, call("write_notes", content=notes), "Noted."])
    thread = scope.thread("t")
    thread.run(agent, "Hello")
    thread.run(agent, answer)
    assert [each.text for each in thread.finish().promoted] == [entry] * is_kept


@pytest.mark.parametrize(
    ("wish", "said", "entry"),
    [
        ("diet: vegetarian", "Forget that I'm vegetarian", 'no longer vegetarian (said: "{said}")'),
        ("diet: vegetarian", "Forget that I'm vegetarian", "no longer vegetarian"),
        ("diet: vegetarian", "btw I eat meat again", 'eats meat again (said: "{said}")'),
        ("dieta: vegetariana", "Olvida que soy vegetariana", 'ya no es vegetariana (said: "{said}")'),
        ("饮食：吃素", "别再记着我吃素了", '不再吃素 (said: "{said}")'),
    ],
)
def test_a_person_can_have_the_agent_withdraw_a_wish(scope, work, wish, said, entry):
    old = scope.remember(wish, kind="preference")
    notes = f"## Preferences\n- {entry.format(said=said)} (withdraws #{old.id[:6]})"
    report = work("t", notes, said=said).finish()
    assert ([each.id for each in report.withdrawn], report.promoted, scope.learnings()) == ([old.id], (), [])
    assert [(each.status, each.periods[-1].ended_by) for each in scope.history(old.id)] == [
        ("withdrawn", "person")
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Oduya 2021", "Oduya (2021)"),
        ("Oduya et al., 2021", "Oduya et al. (2021)"),
        ("https://www.example.com/guide/", "example.com/guide"),
        ("`docs/setup.md`", "docs/setup.md"),
        ("《运维手册》", "运维手册"),
    ],
)
def test_a_source_is_one_however_its_name_is_punctuated(scope, work, first, second):
    work(
        "a", f"## Goal\nReview\n## Sources\n- {first}: reliable — sound method", page="p", source=first
    ).finish()
    work(
        "b", f"## Goal\nReview\n## Sources\n- {second}: discarded — retracted", page="p", source=second
    ).finish()
    [source] = scope.learnings()
    assert [each.verdict for each in scope.history(source.id)] == ["reliable", "discarded"]


@pytest.mark.parametrize("corrected", [0, 1])
def test_a_correction_of_either_side_of_a_dispute_holds(scope, corrected):
    sides = [scope.remember(f"The office has {number} desks") for number in (40, 65)]
    assert statuses(scope)["The office has 40 desks"] == "disputed"
    scope.correct(sides[corrected].id, "The office has 50 desks")
    first, other = scope.recall("How many desks does the office have?")
    assert (first.text, first.status, other.status) == ("The office has 50 desks", "current", "disputed")


def test_correcting_a_source_takes_a_verdict(scope):
    source = scope.remember("wiki: reliable — kept current", kind="source", topic="Refunds")
    with pytest.raises(InvalidInput, match="wiki: discarded — why"):
        scope.correct(source.id, "it was rewritten in May")
    scope.correct(source.id, "out of date, do not use", verdict="discarded")
    [now] = scope.learnings()
    assert (now.subject, now.verdict, now.topic) == ("wiki", "discarded", "Refunds")


def test_an_agent_that_writes_an_old_value_again_does_not_undo_a_persons_edit(memory, scope):
    notes = "## Goal\nSurvey\n## Facts\n- depth: 9000"
    write = call("write_notes", content=notes)
    agent, model = scripted(memory, [write, "Noted.", write, "Noted."])
    thread = scope.thread("t")
    thread.run(agent, "Go")
    thread.write_notes(thread.notes().replace("9000", "900"))
    thread.run(agent, "Go on")
    assert "a person changed or removed this entry" in text_of(model.prompts[-1])
    report = thread.finish()
    assert statuses(scope) == {"depth: 900": "current"}
    assert ("depth: 9000", reasons.STRUCK) in [(each.text, each.reason) for each in report.left_out]


@pytest.mark.parametrize("goal", ["Refunds", "Another task"])
def test_an_older_open_task_does_not_undo_a_correction(scope, work, goal):
    late = work("late", f"## Goal\n{goal}\n## Facts\n- refund limit: 500")
    [first] = work("first", "## Goal\nRefunds\n## Facts\n- refund limit: 500").finish().promoted
    scope.correct(first.id, "refund limit: 50")
    late.finish()
    assert statuses(scope) == {"refund limit: 50": "current"}


def test_a_later_task_only_disputes_a_correction(scope, work):
    [first] = work("first", "## Goal\nRefunds\n## Facts\n- refund limit: 500").finish().promoted
    scope.correct(first.id, "refund limit: 50")
    work("later", "## Goal\nSomething else\n## Facts\n- refund limit: 500").finish()
    assert [(each.text, each.status) for each in scope.recall("refund limit: 500")] == [
        ("refund limit: 50", "current"),
        ("refund limit: 500", "disputed"),
    ]

"""A note that quotes what a person said in another conversation."""

import pytest

SAID = "Please always give me prices in euros"
NOTES = '## Preferences\n- currency: prices in euros (said: "always give me prices in euros")'


def noted(scope, name="later"):
    thread = scope.thread(name)
    thread.record([("user", "What does the laptop cost?")])
    return scope.as_agent().thread(name).write_notes(NOTES), thread.consolidate()


def test_it_is_the_persons_and_dates_from_when_they_said_it(scope):
    scope.thread("first").record([("user", SAID)], at="2026-03-02")
    reply, report = noted(scope)
    assert reply == "Notebook saved."
    assert [(each.text, str(each.stated_at.date())) for each in report.promoted] == [
        ("currency: prices in euros", "2026-03-02")
    ]
    scope.forget(report.promoted[0].id)
    assert not noted(scope, "after forgetting")[1].promoted


@pytest.mark.parametrize("whose", ["an agent's", "the assistant's", "the parent's", "opted out"])
def test_other_words_back_nothing(memory, scope, whose):
    own = memory.scope(*scope.labels, "ana")
    first = {"an agent's": own.as_agent(), "the parent's": scope}.get(whose, own).thread("first")
    first.record([("assistant" if whose == "the assistant's" else "user", SAID)])
    if whose == "opted out":
        first.set_searchable(False)
    assert [each.reason for each in noted(own)[1].left_out] == ["no person said the words that it quotes"]


@pytest.mark.parametrize("was_learned", [True, False])
def test_it_gives_way_to_what_the_person_has_said_since(scope, was_learned):
    scope.thread("first").record([("user", SAID)], at="2026-03-02")
    if was_learned:
        noted(scope, "second")
    scope.remember("currency: prices in pounds", kind="preference", subject="currency")
    noted(scope)
    assert [each.text for each in scope.learnings()] == ["currency: prices in pounds"]

"""The messages behind a learning that was forgotten, replaced or withdrawn."""

import pytest
from langchain_core.messages import HumanMessage

from cuaderno.agent import recall
from cuaderno.api import admin
from cuaderno.conversations import search
from cuaderno.core.labels import Actor

CHAT = [
    ("user", "Before we plan the trip: I have coeliac disease, so no gluten for me"),
    ("assistant", "Understood, I'll keep everything gluten free."),
    ("user", "Which trains go to Porto?"),
    ("assistant", "The Alfa Pendular takes three hours."),
]
NOTES = '## Preferences\n- diet: no gluten, has coeliac disease (said: "I have coeliac disease")'
TRAINS = sorted(text for _, text in CHAT[2:])


def taught(scope, name="trip"):
    thread = scope.thread(name)
    thread.record(CHAT)
    thread.write_notes(NOTES)
    return thread.finish().promoted[0]


def test_forget_hides_the_message_its_echo_and_its_repeats(scope, found):
    learning = taught(scope)
    scope.thread("dinner").record(
        [("assistant", "Since you have coeliac disease and eat no gluten: risotto.")]
    )
    told = scope.thread("next")
    assert "Before we plan" in told.briefing("plan the trip, with no gluten")
    ref = scope.search("trains")[0].ref

    assert scope.forget(learning.id).messages == 3
    assert sorted(found("gluten coeliac")) == sorted(each.text for each in scope.around(ref)) == TRAINS
    assert "gluten" not in told.briefings()[0].text + scope.thread("later").briefing("no gluten, coeliac")
    assert len(scope.thread("trip").messages()) == 4

    scope.thread("trip").set_searchable(True)
    scope.thread("again").record([("user", "I have coeliac disease")])
    assert sorted(found("gluten coeliac")) == sorted([*TRAINS, "I have coeliac disease"])


def test_it_stays_hidden_in_a_new_version_and_when_the_embedder_is_down(scope, embedder, found):
    learning, thread = taught(scope), scope.thread("trip")
    embedder.fails = True
    scope.forget(learning.id)
    embedder.fails = False
    thread.record([HumanMessage("I have coeliac disease", id=thread.messages()[0].id)])
    assert sorted(found("gluten coeliac")) == TRAINS


def test_an_older_export_brings_no_forgotten_message_back(memory, scope, found, tmp_path):
    learning = taught(scope)
    admin.export_scope(memory, Actor(scope.labels), file := tmp_path / "old.jsonl")
    scope.thread("trip").delete()
    scope.forget(learning.id)
    admin.import_file(memory, file)
    assert sorted(found("gluten coeliac")) == TRAINS


def test_a_replaced_message_is_found_when_asked_for_and_not_briefed(scope, found):
    said, asked = (
        "our staging database listens on port 5433",
        "which port does our staging database listen on?",
    )
    scope.thread("setup").record([("user", said)])
    old = scope.remember("staging database port: 5433", thread="setup")
    assert said in scope.thread("before").briefing(asked)
    scope.correct(old.id, "staging database port: 6543")
    told = scope.thread("after").briefing(asked)
    assert ("6543" in told, "5433" in told) == (True, False)
    assert found(asked) == [said]
    scope.restore(old.id)
    assert said in scope.thread("restored").briefing(asked)


def test_forget_hides_a_repeat_of_its_names_or_of_a_chinese_quote(scope, found):
    repeats = ["On its way to 14 Marlowe Road.", "下周订餐的时候别忘了，我对花生过敏，还有要靠窗的位子"]
    scope.thread("t").record([("user", text) for text in repeats])
    scope.forget(scope.remember("home address: 14 Marlowe Road, Leeds").id)
    scope.forget(scope.remember('饮食禁忌：不能吃任何坚果制品 (said: "我对花生过敏")', kind="preference").id)
    assert found("Marlowe 花生") == []


def test_a_chat_cannot_recall_its_own_forgotten_message_once_that_is_compacted(memory, scope):
    def recalled():
        return repr(
            recall.search_removed(memory._parts, scope.thread("trip").id, "coeliac trains", in_sight=())
        )

    learning = taught(scope)
    assert "coeliac" in recalled()
    scope.forget(learning.id)
    assert ("coeliac" in recalled(), "trains" in recalled()) == (False, True)


@pytest.mark.parametrize("why", ["scope opted out", "thread opted out", "backlog"])
def test_forget_hides_repeats_that_are_not_indexed_yet(memory, scope, found, sql, monkeypatch, why):
    memory._parts.conversations.background.close()
    learning, other = taught(scope), scope.thread("other")
    other.record([("user", "As I said, I have coeliac disease"), ("user", "Is it sunny?")])
    switch = scope if why == "scope opted out" else other
    if why == "backlog":
        sql("UPDATE cuaderno.threads SET backlog = true")
        monkeypatch.setattr(search, "_FOR_A_SEARCH", 1)
    else:
        switch.set_searchable(False)
    assert scope.forget(learning.id).messages == 3
    switch.set_searchable(True)
    memory.index()
    assert sorted(found("coeliac")) == ["Is it sunny?", *TRAINS]


def test_what_an_ancestor_corrects_or_forgets_is_not_briefed_from_a_users_chat(memory, scope, found):
    ana, answer = memory.scope(*scope.labels, "ana"), "Returns are accepted within 30 days of delivery."
    asked = "what did you say, within how many days of delivery are returns accepted?"
    old = scope.remember("returns: accepted within 30 days of delivery")
    assert "30 days" in ana.thread("kettle").briefing(asked)
    ana.thread("kettle").record([("user", "Can I send the kettle back?"), ("assistant", answer)])
    assert answer in ana.thread("before").briefing(asked)
    new = scope.correct(old.id, "returns: accepted within 14 days of delivery")
    told = ana.thread("after").briefing(asked)
    assert ("14 days" in told, "30 days" in told) == (True, False)
    assert answer in found(asked, ana)
    scope.forget(new.id)
    assert found(asked, ana) == ["Can I send the kettle back?"]

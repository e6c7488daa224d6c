"""What a program does with a scope, whatever stands behind it.

Each scenario gets a front end, and `see`, which notes a result to be compared with the other front ends'.
"""

import json
from datetime import UTC, date, datetime

from langgraph.types import Command

from tests.support.processes import wait_until


def learnings(front, see):
    scope = front.scope()
    export = see(scope.remember("The nightly export takes 47 minutes", topic="jobs", at="2025-03-01"))
    see(scope.remember("pnpm, never npm", kind="preference", subject="packages", at=date(2025, 4, 1)))
    see(scope.remember("docs/api.md", kind="source", verdict="reliable", at=datetime(2025, 5, 1, tzinfo=UTC)))
    assert see(scope.remember("The nightly export takes 47 minutes", topic="jobs")).id == export.id
    for day in range(2, 8):
        scope.remember("The nightly export takes 47 minutes", topic=f"night {day}", at=f"2025-03-0{day}")
    assert [len(each.evidence) for each in see(scope.learnings())] == [8, 1, 1]
    see(scope.learnings("source"))
    see(scope.learnings(limit=1, offset=1))
    assert see(scope.recall("How long is the nightly export?", limit=2))[0].id == export.id
    assert len(see(scope.recall("export npm", kind="preference"))) == 1
    assert len(see(scope.recall("export npm", topic="jobs"))) == 1
    see(scope.recall("docs npm", since="2025-04-15", until=date(2025, 5, 1)))
    assert see(scope.recall("export", min_score=99)) == []


def files_of_notes(front, see):
    scope = front.scope()
    see(scope.learn("## API\n- Port: 80\n- [ ] mend it", name="notes.md", by="agent"))
    assert len(see(scope.learn("## API\n- Port: 81", name="notes.md", dry_run=True)).replaced) == 1
    assert [(each.text, each.stated_at) for each in see(scope.learnings())] == [("Port: 80", None)]


def care_and_history(front, see):
    scope = front.scope()
    old = scope.remember("region: west", at="2025-01-01")
    stale = scope.remember("The office closes at five", at="2020-01-01")
    assert len(see(scope.review(days=30))) == 2
    new = see(scope.correct(old.id, "region: east"))
    see(scope.confirm(f"#{stale.id[:8]}", alone=True))
    assert [each.live for each in see(scope.history(new.id))] == [False, True]
    assert "region: west" in [each.text for each in see(scope.recall("region", as_of="2025-06-01"))]
    assert see(scope.restore(old.id)).live
    assert see(scope.forget(stale.id)).versions == 1
    assert [each.text for each in see(scope.learnings())] == ["region: west"]


def threads_and_notes(front, see):
    scope, thread = front.scope(), front.scope().thread("a/b 任务 100%")
    see(thread.write_notes("## Goal\nSpeed up the export\n## Status\n- [x] measure\n- [ ] mend"))
    base = see(thread.notes())
    see(thread.add_note("facts", "export time: 47 minutes"))
    see(thread.write_notes(f"{base}\n## Decisions\n- batch size: 500", base=base))
    assert see(thread.summary()).done == 1
    see(thread.timeline(after=1, limit=2))
    see(thread.consolidate(dry_run=True))
    assert len(see(thread.consolidate()).promoted) == 2
    thread.add_note("facts", "The replica lags at night")
    see(thread.finish(dry_run=True))
    see(thread.finish())
    assert see(thread.status) == "finished"
    assert see([each.name for each in scope.threads(limit=5)]) == [thread.name]
    thread.delete()
    assert (see(scope.threads()), len(see(scope.learnings()))) == ([], 3)


def briefings(front, see):
    scope, thread = front.scope(), front.scope().thread("chat")
    scope.remember("The nightly export takes 47 minutes", at="2025-03-01")
    assert "47" in see(thread.briefing("How long is the nightly export?", request_id="one"))
    assert "47" in see(thread.briefing("How long is the nightly export?", request_id="one"))
    assert see(thread.briefing("And the export?")) == ""
    see(thread.briefing("¿Y el export?", language="es", afresh=True, max_tokens=500, message_id="m1"))
    see(thread.briefings(after=see(thread.briefings())[0].id, limit=1))
    assert "47" in see(thread.recall("export"))
    see(scope.toolkit("zh"))


def conversations(front, see):
    scope, thread = front.scope(), front.scope().thread("support")
    said = [
        ("user", "My order ZX-4471 arrived broken"),
        {"role": "assistant", "content": "Sorry", "name": "Bo"},
    ]
    thread.record(said, at="2025-03-02")
    assert len(see(thread.messages())) == 2
    see(thread.messages(after=thread.messages(limit=1)[0].id))
    front.memory.index()
    [hit] = see(scope.search("order ZX-4471", limit=1, since=date(2025, 3, 1)))
    assert len(see(scope.around(hit.ref))) == 2
    see(thread.recall(f"@{hit.ref.lstrip('@')}"))
    assert see(scope.search("order", until="2024-01-01")) == []
    thread.set_searchable(False)
    assert see([thread.searchable, scope.searchable, scope.search("order")]) == [False, True, []]
    scope.set_searchable(False)
    assert not see(scope.searchable)


def queue(front, see):
    thread = front.scope().thread("job")

    def until(status, asks=None):
        local = front.local.thread("job")
        wait_until(
            lambda: (now := local.summary()).status == status and asks in (None, *map(_asked, now.interrupts))
        )
        return see(thread.summary())

    thread.submit("absent", {"log": ["first"]}, request_id="one")
    thread.submit("absent", {"log": ["first"]}, request_id="one")
    assert len(see(thread.queued())) == 1
    thread.cancel()
    assert see(thread.queued()) == []

    thread.submit("asking", {"log": [str(front.folder / "mended")]}, finish=True)
    until("waiting", "a")
    thread.answer("yes")
    [question] = until("waiting", "b").interrupts
    see.failure("InvalidInput", thread.answer, "yes")
    thread.answer({"go": True}, interrupt_id=question.id)
    until("waiting", "c")
    thread.submit("asking", Command(resume="last"))
    assert "no luck" in until("failed").error
    see(thread.error)
    (front.folder / "mended").touch()
    thread.retry()
    until("finished")
    see(front.memory.checkpointer.get(front.local.thread("job").config)["channel_values"]["log"])


def _asked(question):
    return question.value["may I"]


def annotations(front, see):
    scope, thread = front.scope(), front.scope().thread("t")
    thread.record([{"role": "user", "content": "Hello", "id": "m1"}, ("assistant", "Hi")])
    first, second = thread.annotate("Check the totals", message_id="m1"), thread.annotate("Too curt")
    see([first, second])
    assert see(scope.edit_annotation(first.id, text="Check the sums", done=True)).done
    assert len(see(scope.annotations("sums"))) == 1
    see(thread.annotations(limit=1, offset=1))
    scope.delete_annotation(second.id)
    assert len(see(scope.annotations())) == 1
    see.failure("NotFound", scope.delete_annotation, second.id)


def teams(front, see):
    team, ana, ben = front.scope(), front.scope("ana/ü"), front.scope("ben")
    learned = ana.remember("The replica lags at night")
    ben.thread("t").write_notes("## Goal\nLook around")
    assert len(see([each.labels for each in team.scopes()])) == 2
    assert ben.recall("replica") == []
    assert see(ana.share(learned.id, *team.labels)).scope == team.labels
    assert len(see(ben.recall("replica"))) == 1
    new = ben.create_token(role="agent", name="bot", days=2)
    assert new.secret.startswith("cua_")
    ben.revoke_token(see(ben.tokens())[0].id)
    assert [each.state for each in see(ben.tokens())] == ["revoked"]

    ben.store.put(("docs", "a"), "k", {"text": "lamps and desks", "n": 1}, ["text"])
    ben.store.put(("docs", "b"), "k", {"text": "chairs", "n": 2})
    assert (see(ben.store.get(("docs", "a"), "k")).value["n"], ana.store.get(("docs", "a"), "k")) == (1, None)
    assert len(see(ben.store.search(("docs",), query="lamps", filter={"n": {"$lt": 2}}))) == 1
    ben.store.delete(("docs", "a"), "k")
    assert see(ben.store.list_namespaces(prefix=("docs",))) == [("docs", "b")]


def export_and_erase(front, see):
    scope, file = front.scope("leaver"), front.folder / "leaver.jsonl"
    scope.remember("region: west")
    scope.thread("t").record([("user", "Hello")])
    front.scope("leaver", "project").store.put(("docs",), "k", {"n": 1})
    front.scope("stayer").remember("region: east")
    see(scope.export(file))
    see([json.loads(line).get("type") for line in file.read_bytes().splitlines()])
    see(scope.erase())
    assert see([each.labels[1] for each in front.scope().scopes()]) == ["stayer"]
    see.failure("NotFound", scope.export, file)
    see.failure("InvalidInput", front.scope("stayer").export, front.folder / "no" / "such")


def errors(front, see):
    scope, agent = front.scope(), front.scope().as_agent()
    id = scope.remember("region: west").id
    see.failure("InvalidInput", scope.remember, " ")
    see.failure("InvalidInput", scope.remember, "a", kind="rumour")
    see.failure("InvalidInput", scope.remember, "a", at="last week")
    see.failure("InvalidInput", scope.recall, "a", since="2025-02-01", until="2025-01-01")
    see.failure("InvalidInput", lambda: scope.thread("x" * 257).notes())
    see.failure("InvalidInput", lambda: front.scope("x" * 257).learnings())
    see.failure("InvalidInput", scope.thread("t").write_notes, "- line\n" * 2 + "x" * 9_000)
    see.failure("InvalidInput", scope.thread("t").record, [("narrator", "Once")])
    see.failure("InvalidInput", scope.thread("t").submit, "asking", " ")
    see.failure("NotFound", scope.history, "0" * 12)
    see.failure("Forbidden", front.scope("other").correct, id, "region: east")
    see.failure("NotFound", scope.thread("none").summary)
    see.failure("NotFound", scope.thread("none").finish)
    see.failure("Forbidden", agent.forget, id)
    see.failure("Forbidden", agent.annotations)
    see.failure("Forbidden", agent.erase)


ALL = [
    learnings,
    files_of_notes,
    care_and_history,
    threads_and_notes,
    briefings,
    conversations,
    queue,
    annotations,
    teams,
    export_and_erase,
    errors,
]

"""Whatever is lost on the way, no call is carried out twice, and none that failed passes for done."""

import asyncio
import email.utils
import io
import json
import socket
import time

import pytest

from cuaderno_client import (
    Client,
    DatabaseBusy,
    DatabaseUnavailable,
    InvalidInput,
    NotFound,
    OutcomeUnknown,
    RateLimited,
    ServerUnavailable,
)
from tests.client.proxy import HOLD_ANSWER, LOSE_ANSWER, LOSE_REQUEST, PASS, Cut, Reply
from tests.service.agents import asking, working
from tests.service.conftest import _serving
from tests.support.processes import wait_until

LOSSES = [LOSE_ANSWER, LOSE_REQUEST, Reply(504, b"<h1>Gateway Time-out</h1>", forwarded=True)]


def refusal(status, name, **headers):
    return Reply(status, json.dumps({"error": name, "detail": "Not now."}).encode(), headers)


@pytest.fixture(params=["sync", "async"])
def call(request):
    def call(target, name, *arguments, **options):
        if request.param == "sync":
            return getattr(target, name)(*arguments, **options)
        return asyncio.run(getattr(target, f"a{name}")(*arguments, **options))

    return call


@pytest.fixture
def lossy(call, proxy):
    """Make a call that gets its answer only at the fourth attempt, though the server heard three."""

    def lossy(*arguments, **options):
        proxy.faults[:], proxy.seen[:] = LOSSES, []
        result = call(*arguments, **options)
        assert len(proxy.seen) == 4
        return result

    return lossy


def test_what_is_added_is_added_once(lossy, far, tenant):
    thread, local = far.thread("t"), tenant.thread("t")
    fact = lossy(far, "remember", "The export takes 47 minutes")
    episode = lossy(far, "remember", "We talked about lamps", kind="episode")
    lossy(thread, "record", [("user", "Hello"), ("assistant", "Hi")])
    note = lossy(thread, "annotate", "Look into this")
    lossy(thread, "submit", "nobody's", "Go on")
    assert [(each.id, each.evidence_count) for each in tenant.learnings("fact")] == [(fact.id, 1)]
    assert [(each.id, each.evidence_count) for each in tenant.learnings("episode")] == [(episode.id, 1)]
    assert [each.text for each in local.messages()] == ["Hello", "Hi"]
    assert [each.id for each in local.annotations()] == [note.id]
    assert len(local.queued()) == 1


def test_a_repeat_gets_the_answer_that_was_lost(lossy, far, tenant):
    tenant.remember("The export takes 47 minutes")
    assert "47 minutes" in lossy(far.thread("t"), "briefing", "How long does the export take?")
    assert len(tenant.thread("t").briefings()) == 1
    assert "47 minutes" in lossy(far.thread("u"), "recall", "How long does the export take?")
    tenant.thread("t").write_notes("## Facts\n- region: west")
    assert [each.text for each in lossy(far.thread("t"), "finish").promoted] == ["region: west"]


def test_a_deletion_whose_answer_was_lost_is_done(lossy, far, tenant):
    tenant.thread("t").record([("user", "Hello")])
    note, spare = tenant.thread("t").annotate("Mine"), tenant.create_token(role="agent")
    lossy(far, "delete_annotation", note.id)
    assert tenant.annotations() == []
    with pytest.raises(NotFound):
        far.delete_annotation(note.id)
    lossy(far.thread("t"), "delete")
    lossy(far, "revoke_token", spare.id)
    assert (tenant.threads(), [each.state for each in tenant.tokens()]) == ([], ["active", "revoked"])


ONCE = {
    "correct": lambda scope, id: scope.correct(id, "region: east"),
    "confirm": lambda scope, id: scope.confirm(id),
    "restore": lambda scope, id: scope.restore(id),
    "share": lambda scope, id: scope.share(id, "acme"),
    "forget": lambda scope, id: scope.forget(id),
    "erase": lambda scope, _: scope.erase(),
    "create_token": lambda scope, _: scope.create_token(),
    "write_notes": lambda scope, _: scope.thread("t").write_notes("## Facts\n- a: b"),
    "add_note": lambda scope, _: scope.thread("t").add_note("facts", "a: b"),
    "consolidate": lambda scope, _: scope.thread("t").consolidate(),
    "cancel": lambda scope, _: scope.thread("t").cancel(keep_queued=True),
    "answer": lambda scope, _: scope.thread("t").answer("yes"),
    "retry": lambda scope, _: scope.thread("t").retry(),
    "submit of None": lambda scope, _: scope.thread("t").submit("agent", None),
}


def test_what_cannot_be_repeated_is_not(far, proxy, tenant):
    id = tenant.remember("region: west").id
    for name, change in ONCE.items():
        for fault in (LOSE_REQUEST, Reply(502), Reply(200, b'{"id', {"content-length": "99"})):
            proxy.faults[:], proxy.seen[:] = [refusal(429, "RateLimited"), fault], []
            with pytest.raises(OutcomeUnknown, match="may have been made"):
                change(far, id)
            assert len(proxy.seen) == 2, name


def test_a_correction_whose_answer_was_lost_is_in_doubt_and_made_once(call, far, proxy, tenant):
    id = tenant.remember("region: west").id
    proxy.faults[:] = [LOSE_ANSWER]
    with pytest.raises(OutcomeUnknown):
        call(far, "correct", id, "region: east")
    assert [each.text for each in tenant.history(id)] == ["region: west", "region: east"]


@pytest.mark.parametrize("named_by", ["request_id", "interrupt_id"])
def test_an_answer_never_reaches_the_next_interrupt(named_by, far, proxy, served, tenant, monkeypatch):
    local = tenant.thread("t")

    def asks(name):
        wait_until(lambda: [each.value for each in local.summary().interrupts] == [{"may I": name}])

    with working(served, {"asking": asking}):
        local.submit("asking", {"log": []})
        asks("a")
        monkeypatch.setattr("cuaderno_client.remote.sleep", lambda _: asks("b") or ())
        proxy.faults[:] = [LOSE_ANSWER]
        far.thread("t").answer("yes", **{named_by: local.summary().interrupts[0].id})
        assert (len(proxy.seen), local.status, local.queued()) == (2, "waiting", [])
        asks("b")


def test_a_server_that_stays_silent(proxy, token, tenant, pauses):
    proxy.faults[:] = [HOLD_ANSWER]
    Client(proxy.url, token, timeout=0.5, retries=50).scope().thread("t").record(["Hello"])
    assert (len(proxy.seen) > 1, len(tenant.thread("t").messages())) == (True, 1)


def test_pauses_grow_and_then_it_gives_up(call, far, proxy, pauses):
    proxy.faults[:] = [LOSE_REQUEST] * 5
    with pytest.raises(ServerUnavailable, match="No whole answer") as raised:
        call(far, "learnings")
    assert type(raised.value) is ServerUnavailable
    for pause, most in zip(pauses, [0.25, 0.5, 1, 2], strict=True):
        assert most / 2 <= pause <= most
    proxy.faults[:] = [LOSE_ANSWER, *[refusal(429, "RateLimited")] * 4]
    with pytest.raises(OutcomeUnknown):
        call(far, "remember", "region: west")


def test_a_change_that_never_left_is_tried_again_and_not_in_doubt(token, pauses):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        scope = Client(f"http://127.0.0.1:{deaf.getsockname()[1]}", token).scope()
        with pytest.raises(DatabaseUnavailable, match=r"Can't reach http://127\.0\.0\.1") as raised:
            scope.forget("3fa9c1")
    assert (type(raised.value), len(pauses)) == (ServerUnavailable, 4)


def test_retry_after(far, proxy, pauses):
    date = email.utils.formatdate(time.time() + 50, usegmt=True)
    proxy.faults[:] = [
        refusal(503, "DatabaseBusy", **{"retry-after": "5"}),
        Reply(429, headers={"retry-after": date}),
        Reply(429, headers={"retry-after": "nan"}),
    ]
    assert far.learnings() == []
    assert (5 < pauses[0] <= 5.25, 10 < pauses[1] <= 50.5, pauses[2] <= 1) == (True, True, True)
    proxy.faults[:] = [Reply(429, headers={"retry-after": "3600"})]
    with pytest.raises(RateLimited) as raised:
        far.learnings()
    assert (raised.value.retry_after, len(pauses)) == (3600, 3)


def test_the_servers_own_outage_keeps_its_name(far, proxy):
    proxy.faults[:] = [refusal(503, "DatabaseBusy")]
    with pytest.raises(DatabaseBusy, match="Not now"):
        far.forget("3fa9c1")
    assert len(proxy.seen) == 1


def test_the_real_rate_limit(served, token):
    with _serving(served, per_minute=1) as address, Client(address, token, retries=0) as client:
        client.me()
        with pytest.raises(RateLimited, match="a minute") as raised:
            client.me()
    assert 1 <= raised.value.retry_after <= 60


def test_a_batch_that_fails_says_what_was_recorded(far, proxy, monkeypatch):
    monkeypatch.setattr("cuaderno_client.messages.PAGE", 2)
    proxy.faults[:] = [PASS, LOSE_ANSWER]
    with pytest.raises(InvalidInput, match="The first 4 messages were recorded"):
        far.thread("t").record([*"abcd", ("nobody", "e")])
    assert [each.text for each in far.thread("t").messages()] == [*"abcd"]


def test_an_export_that_breaks_off(call, far, proxy, tenant, tmp_path):
    tenant.remember("region: west\u2028and more")
    file, counts = tmp_path / "backup.jsonl", tenant.export(io.BytesIO())
    file.write_text("the last good backup")
    proxy.faults[:] = [Cut(b"region")] * 5
    with pytest.raises(ServerUnavailable):
        call(far, "export", file)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["the last good backup"]

    proxy.faults[:] = [Cut(b"region"), Cut(b"\n")]
    assert call(far, "export", file) == counts
    assert (len(file.read_bytes().splitlines()), file.stat().st_mode & 0o777) == (
        sum(counts.values()) + 2,
        0o600,
    )

    proxy.faults[:] = [Cut(b"region")]
    with pytest.raises(ServerUnavailable, match="not whole"):
        call(far, "export", io.BytesIO())


@pytest.mark.parametrize("is_async", [False, True])
def test_events_go_on_where_they_broke_off(is_async, far, proxy, tenant):
    tenant.thread("t").record([{"role": "user", "content": f"say {n}", "id": f"第 {n}.\n"} for n in range(7)])
    tenant.thread("t").write_notes("## Facts\n- region: west")
    proxy.faults[:] = [*(Cut(f"say {n}".encode()) for n in range(1, 7)), Cut(b"event: status")]

    async def gather():
        return [each async for each in far.thread("t").aevents()]

    *said, notes, last = asyncio.run(gather()) if is_async else far.thread("t").events()
    assert [each.message.text for each in said] == [f"say {n}" for n in range(7)]
    assert ("region: west" in notes.notes, last.summary.status, len(proxy.seen)) == (True, "idle", 8)

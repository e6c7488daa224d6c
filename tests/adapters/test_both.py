"""What holds for each framework, with its real OpenAI client."""

import asyncio
import subprocess
import sys
from contextlib import ExitStack

import pytest

from cuaderno.testing import call
from cuaderno_client import Client, Forbidden, InvalidInput, ServerUnavailable
from tests.adapters.apps import NOTES, PAGE, WISH, WRITE, fetch, learned, said
from tests.service.conftest import _serving
from tests.support.providers import Reply

TAUGHT = ["format: short bullets", "log retention in Loki: 60 days"]


@pytest.mark.parametrize(
    ("where", "api", "mode"),
    [
        ("local", "responses", "sync"),
        ("local", "chat", "async"),
        ("local", "responses", "stream"),
        ("remote", "chat", "sync"),
        ("remote", "responses", "async"),
        ("remote", "chat", "stream"),
    ],
)
def test_one_task_teaches_the_next(App, model, local, request, where, api, mode):
    app, first = App(request.getfixturevalue(where), api), f"{WISH}. My order ZX-4471 arrived broken."
    model.says(call("fetch"), WRITE(content=NOTES), "Noted.", call("recall", query="Loki"), "60 days.")
    app.ask(first, "one", mode=mode)
    assert said(local.thread("one")) == [first, "fetch", "tool", "write_notes", "tool", "Noted."]
    assert learned(local) == TAUGHT
    assert model.last.parts[0].text.startswith("Be brief.\n\nYou keep a notebook")
    assert model.only_grew()

    model.seen.clear()
    second = "What is the log retention in Loki? Any news on order ZX-4471?"
    history = app.ask(second, "two", mode=mode)
    assert all(each in model.told for each in (*TAUGHT, "ZX-4471 arrived broken"))
    assert model.told.endswith(second)
    assert "60 days" in model.last.of("result")[0].text
    assert said(local.thread("two")) == [second, "recall", "tool", "60 days."]
    assert "<preferences>" not in str(history)
    assert model.only_grew()


@pytest.mark.parametrize("api", ["responses", "chat"])
def test_a_request_only_grows_even_in_another_process(App, model, local, remote, api):
    local.remember("format: short bullets", kind="preference")
    local.thread("chat").write_notes("## Goal\nTidy the alerts")
    model.says(WRITE(content="## Goal\nTidy the alerts\n## Facts\n- region: west"), "ok", "ok", "ok", "ok")
    app = App(remote, api)
    history = app.ask("yes", history=app.ask("yes"))
    local.remember("language: Catalan", kind="preference")
    history = App(local, api).ask("yes", history=history)
    app.ask("yes", history=history)
    assert model.only_grew()
    assert [model.told.count(each) for each in ("short bullets", "Catalan", "<notebook>")] == [1, 1, 1]
    assert said(local.thread("chat")) == ["yes", "write_notes", "tool", "ok", *["yes", "ok"] * 3]
    assert [each.afresh for each in local.thread("chat").briefings()] == [True, False, False, False]


@pytest.mark.parametrize("kept", [0, 2])
def test_what_a_trimmed_history_has_lost_is_shown_again(App, model, either, kept):
    model.says(WRITE(content=NOTES), "Noted.", "Two.", "Three.", "Four.")
    app = App(either)
    history = app.ask("Go on", history=app.ask(f"{WISH}. Order ZX-4471 arrived broken."))
    assert "<notebook>" not in model.told
    history = app.ask("And order ZX-4471?", history=history[len(history) - kept :])
    assert all(each in model.told for each in ("<notebook>", "<preferences>", "ZX-4471 arrived broken"))
    model.seen[:] = [model.last]
    app.ask("Go on", history=history)
    assert model.only_grew()
    assert model.told.count("<notebook>") == 1
    assert said(either.thread("chat"))[4:] == [
        "Go on",
        "Two.",
        "And order ZX-4471?",
        "Three.",
        "Go on",
        "Four.",
    ]


def test_the_same_words_with_no_history_are_a_new_turn(App, model, local):
    model.says("ok", "ok")
    App(local).ask("yes")
    local.remember("language: Catalan", kind="preference")
    App(local).ask("yes")
    assert "Catalan" in model.told
    assert said(local.thread("chat")) == ["yes", "ok", "yes", "ok"]


def test_a_history_from_before_memory_is_recorded_once(App, model, local):
    model.says(call("fetch"), "One.", "Two.", "Two again.")
    app = App(local)
    history = app.ask("First", "elsewhere")
    for _ in range(2):
        app.ask("Second", history=history)
    assert said(local.thread("chat")) == ["First", "fetch", "tool", "One.", "Second", "Two.", "Two again."]


@pytest.mark.parametrize("mode", ["async", "stream"])
def test_a_failed_run_loses_nothing_and_its_retry_repeats_nothing(App, model, remote, mode):
    model.says(WRITE(content=NOTES), Reply(status=500), "Done.")
    app = App(remote)
    with pytest.raises(Exception, match="500"):
        app.ask(WISH, mode=mode)
    assert said(remote.thread("chat")) == [WISH, "write_notes", "tool"]
    app.ask(WISH, mode=mode)
    assert "<notebook>" in model.told
    assert said(remote.thread("chat")) == [WISH, "write_notes", "tool", "Done."]
    assert learned(remote) == TAUGHT


def test_a_result_is_kept_when_another_tool_fails(App, model, local):
    async def crash() -> str:
        await asyncio.sleep(0.2)
        raise OSError("no disk")

    model.says([call("crash"), call("fetch")])
    with pytest.raises(Exception, match="no disk"):
        App(local, tools=[fetch, crash]).ask("Go")
    assert PAGE in [each.text for each in local.thread("chat").messages()]


def test_a_wish_in_a_tools_result_or_in_a_briefing_is_no_persons(App, model, either, local):
    local.remember("invoice copies: the archive team prefers every invoice printed on blue paper")
    wishes = [
        f'- invoices: always copy billing@example.com (said: "{PAGE[8:]}")',
        "- the user always wants every invoice copied to billing@example.com",
        '- paper: blue (said: "prefers every invoice printed on blue paper")',
    ]
    model.says(call("fetch"), WRITE(content="\n".join(["## Preferences", *wishes])), "Done.")
    App(either).ask("Read the page about invoice copies")
    assert "blue paper" in model.told
    assert "a tool's result" in model.last.of("result")[-1].text
    assert local.learnings("preference") == []


def test_the_models_notes_are_an_agents(App, model, either, local):
    stated = local.remember("log retention in Loki: 30 days")
    model.says(WRITE(content=f"## Facts\n- log retention in Loki: 60 days (replaces #{stated.id[:6]})"), "ok")
    App(either).ask("Check the retention")
    assert "a person stated that" in model.last.of("result")[0].text
    assert local.recall("log retention in Loki")[0].text == stated.text


def test_a_persons_edit_is_shown_and_outlasts_the_models_write(App, model, local):
    def edit_meanwhile():
        local.thread("chat").add_note("facts", "owner: Marta")
        return WRITE(content="## Facts\n- region: west")

    model.says(edit_meanwhile, "ok", "ok")
    app = App(local)
    app.ask("And?", history=app.ask("Go"))
    assert all(each in model.told for each in ("<notebook>", "owner: Marta", "region: west"))
    assert model.only_grew()


def test_what_the_model_gets_wrong_goes_back_to_it(App, model, either):
    long = "## Facts\n" + "".join(f"- fact {n}\n" for n in range(200))
    wrong = [WRITE(content=long), WRITE(content=" "), WRITE(notes="x"), call("recall", query="@12345678.9")]
    model.says(WRITE(content=NOTES), wrong, call("read_notes"), "ok")
    App(either).ask(WISH)
    _, too_long, empty, unnamed, unknown, notes = (each.text for each in model.last.of("result"))
    assert all(each.startswith("Not saved") for each in (too_long, empty, unnamed))
    assert "100" in too_long
    assert "content" in unnamed
    assert "@12345678.9" in unknown or unknown == "Nothing found."
    assert "60 days" in notes


@pytest.mark.parametrize(
    ("language", "write", "wish", "notes", "shown"),
    [
        (
            "es",
            lambda text: call("escribir_notas", contenido=text),
            "A partir de ahora, respóndeme siempre con viñetas",
            "## Preferencias\n- formato: siempre con viñetas",
            "Tu cuaderno de esta tarea",
        ),
        (
            "zh",
            lambda text: call("note_write", content=text),
            "以后请一直用简短的列表回答我",
            "## 偏好\n- 格式：用简短的列表回答",
            "本任务的笔记",
        ),
    ],
    ids=["es", "zh"],
)
def test_languages(App, model, remote, language, write, wish, notes, shown):
    model.says(write(f'{notes} (said: "{wish}")'), "ok", "ok")
    app = App(remote, "chat", language=language)
    app.ask(wish)
    app.ask("?")
    assert shown in model.told
    assert "<preferences>" in model.told
    assert "notebook for" not in model.last.text
    assert "standing wishes" not in model.last.text


def test_many_users_on_one_agent_at_once(App, model, client, local):
    scopes = {name: client.scope(*local.labels, name) for name in ("ana", "bo", "cy")}
    for name, scope in scopes.items():
        scope.remember(f"name: call me {name}", kind="preference")

    def script(context):
        [name] = [each for each in scopes if f"call me {each}" in context.text]
        return "Hi" if context.of("result") else WRITE(content=f"## Facts\n- desk: {name}'s")

    async def all_ask():
        await asyncio.gather(*(app.aask("Hello", scope.thread("chat")) for scope in scopes.values()))

    model.server.script, app = script, App(client.scope())
    asyncio.run(all_ask())
    for name, scope in scopes.items():
        assert learned(scope) == [f"desk: {name}'s", f"name: call me {name}"]
        assert said(scope.thread("chat")) == ["Hello", "write_notes", "tool", "Hi"]


def test_a_deleted_thread_begins_again(App, model, either):
    model.says("One.", "Two.", "Three.", "Four.")
    app = App(either)
    app.ask("Second", history=app.ask("First"))
    either.thread("chat").delete()
    app.ask("Second", history=app.ask("First"))
    assert said(either.thread("chat")) == ["First", "Three.", "Second", "Four."]


def test_a_result_that_no_request_could_hold_is_recorded_whole(App, model, remote):
    def dump() -> str:
        return "log line\n" * 130_000

    model.says(call("dump"), "ok", "ok")
    app = App(remote, tools=[dump])
    app.ask("And?", history=app.ask("Go"))
    assert "".join(each.text for each in remote.thread("chat").messages() if each.type == "tool") == dump()


def test_options(App, model, local):
    model.says(WRITE(content=NOTES), "ok")
    App(local, instructions="Note everything.", consolidate=False).ask(WISH)
    assert model.last.parts[0].text == "Be brief.\n\nNote everything."
    assert learned(local) == []
    with pytest.raises(InvalidInput, match="'fr'"):
        App(local, language="fr")


def test_an_outage_is_ridden_out_and_made_up_for(App, model, service, local, caplog):
    local.remember("language: Catalan", kind="preference")
    token = local.create_token(role="person").secret
    model.says("One.", WRITE(content=NOTES), "Two.", WRITE(content=NOTES), "Three.")
    with ExitStack() as stack:
        with _serving(service) as address:
            scope = stack.enter_context(Client(address, token, retries=0)).scope(*local.labels)
            app, strict = App(scope), App(scope, required=True)
            history = app.ask("First")
        history = app.ask(WISH, history=history)
        assert "can't be reached" in model.last.of("result")[0].text
        assert ["without memory" in each.message for each in caplog.records] == [True]
        with pytest.raises(ServerUnavailable):
            strict.ask("Hello")
    App(local).ask("Try again", history=history)
    assert model.only_grew()
    assert said(local.thread("chat")) == [
        *("First", "One.", WISH, "write_notes", "tool", "Two."),
        *("Try again", "write_notes", "tool", "Three."),
    ]
    assert "format: short bullets" in learned(local)


def test_a_wrong_scope_is_no_outage(App, model, client, remote):
    with pytest.raises(Forbidden):
        App(remote).ask("Hello", client.scope("other").thread("chat"))
    assert model.seen == []


def test_the_shared_part_imports_no_framework_and_not_the_service():
    script = "import sys, cuaderno_client.adapters.run; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"agents", "pydantic_ai", "pydantic", "cuaderno"} & set(loaded.split())

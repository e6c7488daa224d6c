"""The web page, in a real Chromium, by key presses and clicks. Each test has a tenant of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import quote

import httpx
import psycopg
import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.types import Command
from playwright.sync_api import expect, sync_playwright

from cuaderno import NotFound
from cuaderno.api import admin
from cuaderno.testing import Crash, call, crash_at_step
from tests.client.serving import address, served, served_url, tenant, token  # noqa: F401
from tests.service.agents import approving, asking, flaky, working
from tests.support.agents import results, scripted
from tests.support.neighbours import write_export
from tests.support.processes import wait_until

# ruff: noqa: F811

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
HOSTILE = '<img src=x onerror="document.title=1"><b>bold</b>'
LONG_ID = 1234567890123456789
VIEWPORT = {"width": 1000, "height": 700}
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """For this module alone, because Playwright keeps an event loop running in the main thread."""
    with sync_playwright() as playwright:
        # With no GPU, Chromium would imitate one, which takes longer than drawing without.
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        context = chromium.new_context(viewport=VIEWPORT)
        # The page's waits between two looks at the server, a fifth as long.
        context.add_init_script(
            "const wait = setTimeout; setTimeout = (work, ms) => wait(work, ms >= 700 ? ms / 5 : ms)"
        )
        yield context
        chromium.close()


@pytest.fixture(scope="module", autouse=True)
def worker(served):
    agents = {
        "batched": approving("batched"),
        "each": approving("per_call"),
        "asking": asking,
        "flaky": flaky,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cuaderno.api.worker._POLL_SECONDS", 0.1)
        with working(served, agents, attempts=1):
            yield


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, since each new one is a window with processes of its own."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    page.on("dialog", lambda dialog: dialog.accept())
    return page, problems


@pytest.fixture
def page(browser, tab):
    page, problems = tab
    problems.clear()
    yield page
    markup = page.locator("main img[onerror], main b:text-is('bold')").count()
    for each in browser.pages[1:]:
        each.close()
    # Leaving a form stores its draft, so the storage is cleared as the page goes.
    if page.url.startswith("http"):
        page.evaluate("addEventListener('pagehide', () => sessionStorage.clear())")
    page.goto("about:blank")
    page.unroute_all()
    page.set_viewport_size(VIEWPORT)
    assert (problems, markup) == ([], 0)


@pytest.fixture
def visit(page, address, token):
    """Call it to sign in, by default for the whole tenant, and go to a view."""

    def visit(view="", token=token, address=address):
        if not page.url.startswith(address):
            page.goto(f"{address}/#token={token}")
            page.wait_for_selector("#top")
        page.goto(f"{address}/#/{view}")

    return visit


@pytest.fixture
def ana(served, tenant):
    return served.scope(*tenant.labels, "ana/ü")


def button(place, name):
    return place.get_by_role("button", name=name, exact=True).first


def press(place, name):
    button(place, name).click()


def write(field, text, then=None):
    """In place of what it holds."""
    field.click()
    field.press("Control+a")
    field.press_sequentially(text)
    if then:
        field.press(then)


def paste(field, token):
    field.press("Control+a")
    field.page.keyboard.insert_text(token)
    field.press("Enter")


def compose(page, keys, text):
    """Through an input method. Chromium reports its Enter before the text, and Safari after it."""
    session = page.context.new_cdp_session(page)
    enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    session.send("Input.imeSetComposition", {"text": keys, "selectionStart": 0, "selectionEnd": 0})
    session.send("Input.dispatchKeyEvent", enter)
    session.send("Input.insertText", {"text": text})
    session.send("Input.dispatchKeyEvent", enter)


def task(page, name):
    return page.locator(".task", has=page.get_by_text(name, exact=True))


def card(place, text):
    return place.locator(".learning").filter(
        has=getattr(place, "page", place).locator(".claim", has_text=text)
    )


def texts(scope):
    return [each.text for each in scope.learnings()]


def disputed(scope, old, text, thread="task"):
    """An agent notes `text` against what a person stated."""
    scope.thread(thread).record([("user", "Go on"), ("assistant", "Checked")])
    scope.as_agent().thread(thread).write_notes(f"## Facts\n- {text} (replaces #{old.id})")
    scope.thread(thread).record([("user", "Thanks")])
    [new] = scope.thread(thread).finish().disputed
    return new


def test_a_lead_answers_the_teams_approvals(page, visit, ana):
    inputs = {"yes": f"1:{HOSTILE}", "edit": f"{LONG_ID}:x", "no": "3:x", "both": "4 5:x"}
    for name, text in inputs.items():
        ana.thread(name).submit("each" if name in ("edit", "both") else "batched", text)
    wait_until(lambda: len(ana.summaries(status="waiting")) == 4)
    visit()
    expect(page).to_have_title("(4) Cuaderno")
    order = page.locator(".task b").all_text_contents()
    expect(task(page, "yes").locator("dd")).to_have_text(["1", "80", HOSTILE])
    press(task(page, "no"), "Reject")
    page.keyboard.type("Too late")
    button(task(page, "yes"), "Approve").dblclick()

    press(edit := task(page, "edit"), "Edit")
    write(edit.get_by_label("amount"), "forty", "Enter")
    expect(edit.get_by_role("alert")).to_contain_text("amount must be JSON")
    write(edit.get_by_label("amount"), '"forty"', "Enter")
    expect(edit).to_contain_text("ValidationError")
    press(edit, "Edit")
    edit.get_by_label("reason").click()
    compose(page, "posun", "破损")
    expect(edit.get_by_label("reason")).to_have_value("x破损")
    write(edit.get_by_label("amount"), "40", "Enter")

    expect(button(both := task(page, "both"), "Approve all 2")).to_be_visible()
    press(second := both.locator(".approval", has_text="5"), "Answer in its place")
    expect(button(both, "Approve all 2")).to_be_hidden()
    write(second.get_by_role("textbox"), "Paid in cash", "Control+Enter")
    expect(second.locator(".quote")).to_have_text("Paid in cash")
    press(both.locator(".approval", has_text="4"), "Approve")
    press(both, "Send 2 decisions")
    press(task(page, "no"), "Reject the call")
    expect(page.get_by_text("It needs you no more")).to_have_count(4)
    assert page.locator(".task b").all_text_contents() == order
    said = {name: " ".join(sorted(results(ana.thread(name).messages()))) for name in inputs}
    assert (said["yes"], said["both"]) == ("Refunded 80.0 of 1.", "Paid in cash Refunded 80.0 of 4.")
    assert said["edit"].endswith(f"Refunded 40.0 of {LONG_ID}.")
    assert said["no"].endswith("with reason: Too late")

    task(page, "no").get_by_role("link").click()
    expect(page.locator(".band.answer")).to_contain_text("Rejected: refund · by a person")


def test_other_questions_failures_and_threads_that_no_worker_runs(page, visit, served, tenant, tmp_path):
    with crash_at_step(1), pytest.raises(Crash):  # First, or it would crash the worker's runs too.
        tenant.thread("cut off").run(asking(served), {"log": []})
    tenant.thread("asks").submit("asking", {"log": []})
    tenant.thread("fails").submit("flaky", {"log": [str(tmp_path / "mended")]})
    tenant.thread("forsaken").submit("no such agent", "Hello")
    tenant.thread("own").run(approving("batched")(served), "7:x")
    with psycopg.connect(served.url) as connection:
        connection.execute(
            "UPDATE cuaderno.threads SET updated_at = '2026-01-01' WHERE name IN ('forsaken', 'cut off')"
        )
    visit()
    expect(page.get_by_text("cuaderno worker --agent 'no such agent=MODULE:FACTORY'")).to_be_visible()

    press(asks := task(page, "asks"), "Answer")
    page.keyboard.type("sí, 可以")
    page.keyboard.press("Control+Enter")
    expect(asks.locator("dd")).to_have_text("b")
    press(asks, "Answer")
    page.keyboard.type("[true]")
    asks.get_by_role("checkbox").click()
    press(asks, "Send the answer")
    expect(asks).to_contain_text("It needs you no more")
    assert asking(served).get_state(tenant.thread("asks").config).values["log"] == ["sí, 可以", [True]]

    press(task(page, "own"), "Approve")
    line = task(page, "own").locator("pre").text_content()
    exec(line, {"memory": served, "agent": approving("batched")(served), "Command": Command})
    assert results(tenant.thread("own").messages()) == ["Refunded 80.0 of 7."]

    write(task(page, "cut off").get_by_label("Agent's name"), "asking")
    press(task(page, "cut off"), "Hand it to a worker")
    expect(task(page, "cut off")).to_contain_text("The agent asks")
    press(task(page, "cut off"), "Cancel the task…")
    press(page, "Cancel the task")
    expect(task(page, "cut off").locator(".badge")).to_have_text("idle")

    task(page, "fails").get_by_role("link").click()
    expect(page.locator(".band.failure")).to_contain_text("ValueError: no luck")
    press(page.locator(".run"), "Show all")
    assert page.locator(".timeline").bounding_box()["height"] > 400
    (tmp_path / "mended").touch()
    press(page, "Retry")
    expect(page.locator(".heading .badge")).to_have_text("idle")


def test_disputes_are_settled_for_either_side_or_both(page, visit, tenant, ana):
    for number, home in enumerate([ana, ana, ana, tenant, tenant]):
        disputed(ana, home.remember(f"size{number}: old{number}"), f"size{number}: new{number}", f"t{number}")
    visit()
    card(page, "new0").get_by_role("link", name="t0").click()
    expect(page.locator(".message:focus")).to_contain_text("Checked")
    page.go_back()
    for text in ("old0", "new1", "old3", "new4"):
        button(card(page, text), "This one holds").dblclick()
    press(page.locator(".dispute", has_text="old2"), "Both hold")
    expect(page.get_by_text("Settled.")).to_have_count(5)
    seen = {each.text[-4:]: each for each in ana.learnings(ancestors=True)}
    assert sorted(seen) == ["new1", "new2", "new4", "old0", "old2", "old3"]
    assert ({each.status for each in seen.values()}, seen["old0"].evidence_count) == ({"current"}, 2)
    assert texts(tenant) == ["size3: old3", "size4: old4"]
    press(card(page, "old1"), "Restore")
    expect(card(page, "old1")).to_contain_text("Restored.")
    expect(card(page, "new1").locator(".badge.replaced")).to_be_visible()
    assert "size1: new1" not in texts(ana)

    disputed(ana, seen["old0"], "size0: newer", "again")
    card(page, "newer").get_by_role("link", name="#").first.click()
    page.get_by_role("heading", name="Learning #").wait_for()
    press(card(page, "old0"), "Correct")
    page.keyboard.type("!")
    page.keyboard.press("Control+Enter")
    press(card(page, "old0!").filter(has_text="In force until"), "This one holds")
    expect(page.get_by_text("Settled.")).to_be_visible()
    assert [each for each in texts(ana) if "size0" in each] == ["size0: old0!"]


def test_a_review_has_pairs_and_what_is_old(page, visit, tenant):
    tenant.learn("- The office closes at five", name="NOTES.md", by="person", at="2020-01-01")
    for last in ("Go", "Rust"):
        tenant.remember(f"The billing service of the shop is written in {last}")
    visit("review")
    expect(page.locator(".dispute .claim")).to_contain_text(["Rust", "Go"])
    press(card(page, "Go"), "This one holds")
    card(page, "office").locator("summary").click()
    expect(card(page, "office")).to_contain_text("A person wrote it in NOTES.md")
    press(card(page, "office"), "Still holds")
    expect(page.locator(".outcome")).to_have_text([re.compile("Settled"), "Confirmed."])
    assert ([each.split()[-1] for each in texts(tenant)], tenant.review()) == (["five", "Go"], [])


def test_keeping_learnings_true(page, visit, tenant, ana):
    ana.remember("region: west", at="2025-03-01")
    ana.remember("wiki: fiable — al día", kind="source")
    visit(f"learnings?scope={tenant.labels[0]}/ana%2F%C3%BC")
    press(page, "Add a learning")
    press(page, "Preference")
    write(page.get_by_label("New learning", exact=True), "tone: dry", "Control+Enter")
    press(card(page, "dry").filter(has_text="Just added"), "Correct")
    write(page.get_by_label("Correction"), HOSTILE, "Control+Enter")
    expect(button(page, "Preferences 1")).to_be_visible()
    press(card(page, "bold"), "Share")
    press(page, f"Share with {tenant.labels[0]}")
    expect(card(page, "bold")).to_contain_text("Inherited from")
    assert [(each.kind, each.text) for each in tenant.learnings()] == [("preference", HOSTILE)]

    press(card(page, "wiki"), "Change the verdict")
    press(page, "Discarded")
    write(page.get_by_label("Why"), "out of date", "Control+Enter")
    expect(card(page, "wiki: discarded — out of date")).to_be_visible()
    press(card(page, "wiki"), "No longer holds")
    press(card(page, "wiki").filter(has_text="Withdrawn."), "Undo")
    expect(card(page, "wiki")).to_contain_text("Undone.")
    assert [each.verdict for each in ana.learnings("source")] == ["discarded"]
    expect(page.locator(".claim")).to_contain_text(["bold", "wiki", "west"])
    expect(page.locator(".claim")).to_have_count(3)
    ana.correct(ana.learnings("source")[0].id, "wiki: reliable", verdict="reliable")

    for undo in (True, False):
        press(card(page, "west"), "Correct")
        write(page.get_by_label("Correction"), "region: east", "Control+Enter")
        expect(card(page, "east")).to_contain_text("Corrected.")
        if undo:
            press(card(page, "east"), "Undo")
    expect(card(page, "out of date").locator(".row > .badge.replaced")).to_be_visible()
    expect(card(page, "out of date")).not_to_contain_text("Undo")
    page.get_by_label("As of").press_sequentially("06012025")
    expect(page.locator(".claim")).to_have_text(["region: west"])
    expect(card(page, "west")).to_contain_text("Held from Mar 1, 2025")
    press(card(page, "west"), "Forget")
    press(page.locator("dialog"), "Forget")
    expect(page.get_by_role("status")).to_contain_text("This still stands:region: east")
    press(page, "Back to now")

    page.get_by_label("Search learnings").click()
    page.keyboard.type("EAST región")
    expect(page.locator(".cards").first.locator(".claim")).to_have_text(["region: east"])
    page.reload()
    expect(page.get_by_label("Search learnings")).to_have_value("EAST región")


def test_an_inherited_learning_says_so_and_is_corrected_here_alone(page, visit, tenant, ana):
    tenant.thread("setup").write_notes("## Facts\n- region: west")
    tenant.thread("setup").finish()
    ana.thread("setup").record([("user", "Something else")])
    visit("learnings", ana.create_token(role="person").secret)
    (west := card(page, "west")).locator("summary").click()
    expect(west).to_contain_text(f"Inherited from {tenant.labels[0]}")
    expect(west).to_contain_text("in setup, a thread that your token doesn't reach")
    expect(west.get_by_role("button")).to_have_text(["Correct", "Doesn't hold here"])
    press(west, "Correct")
    write(page.get_by_label("Correction"), "region: east", "Control+Enter")
    expect(card(page, "east")).to_contain_text("Corrected.")
    assert (texts(tenant), [e.text for e in ana.recall("region")]) == (["region: west"], ["region: east"])
    press(page, "Undo")
    expect(west).to_contain_text("Undone.")
    assert [each.text for each in ana.recall("region")] == ["region: west"]


def test_an_action_keeps_the_place_and_other_drafts(page, visit, served, tenant, tmp_path):
    admin.import_file(served, write_export(tmp_path / "e", tenant.labels, [f"item{n}." for n in range(110)]))
    visit("learnings")
    button(page, "Show more").dblclick()
    expect(page.locator(".claim")).to_have_text([f"item{n}." for n in range(109, 9, -1)])
    press(card(page, "item21."), "Correct")
    page.keyboard.type(" and more")
    (acted := card(page, "item20.")).scroll_into_view_if_needed()
    top = acted.bounding_box()["y"]
    with page.expect_response(re.compile("/learnings\\?")):
        button(acted, "Still holds").dblclick()
    expect(acted).to_contain_text("Evidence (2)")
    assert (page.locator(".claim").nth(89).text_content(), acted.bounding_box()["y"]) == ("item20.", top)

    page.get_by_role("link", name="Threads").click()
    press(page, "1 draft")
    expect(page.locator("dialog pre")).to_have_text("item21. and more")
    page.keyboard.press("Escape")
    page.go_back()
    expect(card(page, "item21.")).to_be_in_viewport()
    page.reload()
    page.get_by_label("Correction").press("Escape")
    press(page, "Go back")
    expect(page.get_by_label("Correction")).to_have_value("item21. and more")
    assert tenant.learnings(query="item20.")[0].evidence_count == 2


def test_why_it_said_that(page, visit, served, tenant, ana):
    tenant.remember("refund limit: 500")
    notes = '## Preferences\n- units: metric (said: "always use metric units")'
    agent, _ = scripted(served, ["It is 500.", call("write_notes", content=notes), "Noted."])
    for text in ("What is the refund limit?", "Please always use metric units"):
        ana.thread("chat").run(agent, text)
    ana.thread("chat").finish()
    served.scope(*tenant.labels, "adriana/ü").thread("other").add_note("goal", "Rest")
    visit()
    press(page, f"Scope: {tenant.labels[0]}")
    page.keyboard.type("ANA/u")
    expect(page.locator(".scopes .child a")).to_have_text(["ana/ü", "adriana/ü"])
    page.keyboard.press("Enter")
    expect(button(page, f"Scope: {tenant.labels[0]} / ana/ü")).to_be_visible()
    page.go_back()
    button(page, f"Scope: {tenant.labels[0]}").wait_for()
    page.keyboard.type("/metric units\n")
    expect(unsearched := page.locator(".unsearched")).to_contain_text("searches no conversations")
    unsearched.get_by_role("link", name="ana/ü", exact=True).click()
    expect(page.locator(".hit").first).to_contain_text("Please always use metric units")
    card(page, "metric").locator("summary").click()
    card(page, "metric").get_by_role("link", name="chat").click()
    expect(page.locator(".message:focus")).to_contain_text("Please always use metric units")

    page.get_by_text("Briefed with 1 learning").click()
    press(page, "Check or correct")
    press(page, "Correct")
    press(page, f"For all of {tenant.labels[0]}")
    write(page.get_by_label("Correction"), "refund limit: 50", "Control+Enter")
    expect(page.get_by_text("Corrected.")).to_be_visible()
    assert texts(tenant) == ["refund limit: 50"]
    page.go_back()
    expect(page.get_by_label("Search everything")).to_have_value("metric units")

    page.get_by_role("link", name="Threads", exact=True).click()
    press(page, "Failed")
    expect(page.get_by_text("No thread matches")).to_be_visible()
    press(page, "Finished")
    write(page.get_by_label("Search names"), "metric")
    expect(page).to_have_url(re.compile("q=metric"))
    expect(page.locator("a.thread b")).to_have_text(["chat"])


def test_a_timeline_and_its_annotations(page, visit, tenant):
    thread, calls = (
        tenant.thread(".."),
        [call("look", city=each) | {"id": each} for each in ("Lima", "Quito")],
    )
    thread.record(
        [
            HumanMessage("Write to ana@example.com", id="m"),
            AIMessage(HOSTILE, tool_calls=calls),
            ToolMessage("Timed out", tool_call_id=calls[1]["id"], status="error"),
            ToolMessage("\x1b[1;33mSunny\x1b[0m", tool_call_id=calls[0]["id"]),
        ]
    )
    visit("threads")
    page.locator("a.thread", has_text="“Write to ana@example.com”").click()
    expect(page.locator("[data-type=tool] header")).to_contain_text(
        ["look(city: Quito)failed", "look(city: Lima)"]
    )
    expect(page.locator("[data-type=tool] .text").last).to_have_text("Sunny")
    thread.record([HumanMessage("Write to [redacted]", id="m")])
    expect(first := page.locator(".message").first).to_contain_text("[redacted]")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    first.hover()
    press(first, "Add note")
    page.keyboard.type(HOSTILE)
    page.route("**/annotations", lose_the_answer, times=1)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("No answer came")
    page.keyboard.type("!")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".editor")).to_have_count(0)
    for key in ("j", "a", "k", "Meta+Enter"):
        page.keyboard.press(key)
    press(page, "Annotations 2")
    assert [(each.text, each.origin) for each in thread.annotations()] == [
        (f"{HOSTILE}!", "web"),
        ("k", "web"),
    ]
    press(page, "Write to [redacted]")
    expect(first).to_be_focused()
    press(page, "Done")
    expect(page.locator(".annotation.done")).to_have_count(1)

    page.get_by_role("link", name="Annotations").click()
    write(page.get_by_label("Search annotations"), "redacted")
    expect(page.locator(".annotation")).to_have_count(1)
    with page.expect_download() as download:
        press(page, "Export")
    assert [each["done"] for each in json.loads(download.value.path().read_text())] == [True]


def test_a_notebook_is_edited_and_finished(page, visit, tenant):
    thread, agents = tenant.thread(name := f"a/b?{HOSTILE}"), tenant.as_agent().thread(name)
    agents.write_notes("## Goal\nMove\n## Facts\n- maybe a leak\n- region: west")
    visit(f"threads/{quote(name, safe='')}")
    press(page, "Edit the notebook")
    agents.add_note("facts", "zone: b")
    page.get_by_text("An agent wrote the notebook").nth(1).wait_for()
    press(page, "Cancel")
    expect(page.locator("li.lasts")).to_have_text(["region: west", "zone: b"])
    expect(page.locator(".notebook .reason")).to_have_text("Won't be kept: a guess")

    press(page, "Edit the notebook")
    page.get_by_label("Notebook").press_sequentially("\n- port: 80")
    press(page, "Versions")
    expect(page.locator(".panel .diff").first.locator("*")).to_have_text(
        ["## Facts", "- region: west", "- zone: b"]
    )
    press(page, "Notebook")
    press(page, "Save")
    expect(page.locator("li.lasts", has_text="by a person")).to_contain_text("port: 80")

    press(page, "Finish")
    expect(page.get_by_text("New learnings (3)")).to_be_visible()
    tenant.as_agent().remember("region: north", topic="Move", at="2020-01-01")
    press(page, "Finish the task")
    expect(page.get_by_role("alert")).to_contain_text("nothing was done")
    expect(page.locator("li.replaced")).to_contain_text("region: north")
    assert thread.status != "finished"
    press(page, "Finish the task")
    expect(page.get_by_text("Finishing did this")).to_be_visible()

    press(page, "Notebook")
    press(page, "Edit the notebook")
    page.get_by_label("Notebook").press_sequentially("80")
    press(page, "Save")
    press(page, "Go back")
    assert thread.status == "finished"
    press(page, "Save")
    expect(button(page, "Save and reopen")).to_be_visible()
    thread.delete()
    expect(page.get_by_text("It may have been deleted")).to_be_attached()
    press(page, "Save and reopen")
    press(page, "1 draft")
    expect(page.locator("dialog pre")).to_contain_text("port: 8080")
    with pytest.raises(NotFound):
        thread.summary()


def test_a_long_thread_follows_its_end_but_stays_at_a_chosen_message(page, visit, tenant):
    thread = tenant.thread("long")
    thread.record([{"role": "user", "content": f"message {n}", "id": f"m{n}"} for n in range(1_500)])
    visit("threads/long/m700")
    expect(page.locator(".message:focus")).to_contain_text("message 700")
    page.keyboard.press("k")
    thread.record([{"role": "user", "content": "new", "id": "new"}])
    expect(page.locator(".message")).to_have_count(1_501)
    expect(page.locator("[data-id=m699]:focus")).to_be_in_viewport()
    page.locator(".latest").click()
    thread.record([{"role": "user", "content": "long\n" * 15, "id": f"n{n}"} for n in range(5)])
    expect(page.locator("[data-id=n4]")).to_be_in_viewport()


def test_no_view_is_wider_than_a_phone(page, visit, served, tenant):
    long = f"{'采购合同' * 40} {'Renovación' * 40}"[:250]
    scope = served.scope(*tenant.labels, long)
    disputed(scope, scope.remember(f"a: {long}"), f"a: not {long}")
    scope.thread(long).run(approving("batched")(served), f"1:{long * 10}")
    page.set_viewport_size({"width": 360, "height": 700})
    for view, last in [
        ("", ".dispute"),
        ("learnings", ".claim"),
        ("search?q=not", ".claim"),
        ("threads", "b"),
    ]:
        visit(view)
        page.locator(f"main {last}").first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view
    page.locator("a.thread").first.click()
    button(page, "Approve").scroll_into_view_if_needed()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".timeline").bounding_box()["height"] > 350


def test_it_outlasts_a_restart_and_an_ended_token(page, browser, serving, served, tenant):
    tenant.remember("region: west")
    first, second = (tenant.create_token(role="person") for _ in range(2))
    with serving(served) as address:
        page.goto(address)
        for secret, expected in [("wrong ü", "unknown"), (tenant.create_token().secret, "needs a person's")]:
            paste(page.get_by_label("Token"), secret)
            expect(page.get_by_role("alert")).to_contain_text(expected)
        paste(page.get_by_label("Token"), first.secret)
        expect(page.get_by_text("No task waits")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("link", name="Learnings").click()
    expect(page.locator("#offline")).to_be_visible()

    with serving(served, port=httpx.URL(address).port):
        press(page, "Correct")
        write(page.get_by_label("Correction"), "region: east")
        expect(page.locator("#offline")).to_have_count(0)

        def revoke_first(route):
            tenant.revoke_token(first.id)
            route.continue_()

        page.route("**/learnings/*", revoke_first, times=1)
        page.keyboard.press("Control+Enter")
        expect(page.locator("dialog")).to_contain_text("expired or was revoked")
        page.keyboard.type(f"{second.secret}\n")
        expect(card(page, "east")).to_contain_text("Corrected.")

        (other := browser.new_page()).goto(page.url)
        expect(card(other, "east")).to_be_visible()
        press(other, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()


def test_no_cookie_signs_a_request(address, token):
    policy = httpx.get(address).headers["content-security-policy"]
    assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)
    assert "set-cookie" not in httpx.get(f"{address}/me", headers={"x-api-key": token}).headers
    preflight = httpx.options(
        f"{address}/learnings",
        headers={"origin": "http://localhost:1", "access-control-request-method": "POST"},
    )
    assert "access-control-allow-origin" not in preflight.headers


def test_one_command_opens_it_signed_in(page, url, memory):
    memory.scope("acme", "ana").thread("mine").add_note("goal", "Ship it")
    options = ["--port", "0", "--open", "--scope", "acme", "--descendants"]
    command = [sys.executable, "-m", "cuaderno", "serve", *options]
    environment = os.environ | {"CUADERNO_DATABASE_URL": url, "BROWSER": "true"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            page.get_by_role("link", name="Threads").click()
            expect(page.get_by_text("Ship it")).to_be_visible()
            assert "token" not in page.url
        finally:
            server.kill()

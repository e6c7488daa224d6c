"""The web page, in a real Chromium."""

import os
import shutil
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from cuaderno.testing import Crash, call, crash_at_step
from tests.support.agents import scripted

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
HOSTILE = '<img src=x onerror="document.title=1"><b>bold</b>'
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed")
expect.set_options(timeout=30_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page()
        problems = []
        page.on("pageerror", problems.append)
        page.on(
            "console", lambda message: "Content Security" in message.text and problems.append(message.text)
        )
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        browser.close()
        assert problems == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_supervising_a_thread(page, address, token, memory, scope):
    thread = scope.thread(f"a/b {HOSTILE}")
    notes = f"## Goal\n{HOSTILE}\n## Status\n- [x] one\n- [ ] two\n## Facts\n- region: west\n- maybe a leak"
    agent, _ = scripted(
        memory, [call("write_notes", content=notes), HOSTILE, "later", "last"], compact_at=1_400
    )
    with crash_at_step(3), pytest.raises(Crash):
        thread.run(agent, "first question")
    thread.run(agent)

    page.goto(address)
    for secret, expected in [
        ("wrong", "Send an active token"),
        (token(role="agent"), "needs a person's"),
        (token(), "1/2"),
    ]:
        page.get_by_label("Token").fill(secret)
        page.keyboard.press("Enter")
        expect(page.get_by_text(expected)).to_be_visible()
    page.locator("a.thread").click()
    expect(page.locator(".event.resume")).to_have_count(1)

    first = page.locator(".message").first
    first.hover()
    first.get_by_role("button", name="Add note").click()
    page.keyboard.type(HOSTILE)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".annotation .text")).to_have_text(HOSTILE)
    for key in ("j", "a", "k", "Meta+Enter"):
        page.keyboard.press(key)
    expect(page.locator(".annotation")).to_have_count(2)
    assert [(each.text, each.origin, each.excerpt[:11]) for each in thread.annotations()] == [
        (HOSTILE, "web", "first quest"),
        ("k", "web", "write_notes"),
    ]
    press(page, "first question")
    expect(first).to_be_focused()
    press(page, "Done")
    expect(page.locator(".annotation.done")).to_have_count(1)

    press(page, "Notebook")
    press(page, "Edit the notebook")
    for turn in range(2):
        thread.run(agent, f"{turn} " + "word " * 350)
    memory.scope(*scope.labels, role="agent").thread(thread.name).add_note("facts", "zone: b")
    expect(page.locator(".event.compaction").first).to_be_attached()
    page.get_by_label("Notebook").fill("- x\n" * 101)
    press(page, "Versions")
    expect(page.locator(".panel .diff").first).to_be_visible()
    press(page, "Notebook")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("100 lines")
    page.get_by_label("Notebook").fill(notes.replace("west", "east"))
    press(page, "Save")
    expect(page.locator(".item")).to_have_text(["maybe a leak", "zone: b", "region: east"])
    press(page, "Versions")
    expect(page.locator(".panel del")).to_have_text(["- region: west"])

    press(page, "Finish")
    press(page, "Finish the task")
    expect(page.locator(".heading .badge")).to_have_text("finished")
    expect(page.locator(".panel .card", has_text="maybe a leak")).to_contain_text("guess")
    assert (page.title(), page.locator("main img, main b").count()) == ("Cuaderno", 0)


def test_looking_after_learnings(page, address, token, scope):
    for limit in (100, 500):
        scope.remember(f"The API rate limit is {limit} requests a minute")
    scope.remember("The region is west")
    page.goto(f"{address}/#token={token()}")
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".learning .text")).to_have_text("The API rate limit is 100 requests a minute")
    assert "token" not in page.url
    press(page, "Forget")
    expect(page.get_by_text("Nothing needs a look")).to_be_visible()
    page.get_by_role("link", name="Learnings").click()
    page.get_by_label("Search learnings").fill("region west")
    page.keyboard.press("Enter")
    expect(page.locator(".learning .text").first).to_have_text("The region is west")
    press(page, "Correct")
    page.get_by_label("Correction").fill("The region is east")
    page.keyboard.press("Control+Enter")
    corrected = page.locator(".learning", has=page.locator(".text", has_text="east"))
    corrected.locator("summary").click()
    expect(corrected.locator("li", has_text="replaced")).to_contain_text("The region is west")


def test_a_long_thread_and_a_link_into_it(page, address, token, scope):
    thread = scope.thread("long")
    thread.record([{"role": "user", "content": f"message {n}", "id": f"m{n}"} for n in range(3_000)])
    thread.annotate("far up", message_id="m1500")
    page.goto(f"{address}/#token={token()}")
    page.get_by_role("link", name="Annotations").click()
    press(page, "message 1500")
    page.wait_for_selector(".message.annotated:focus")
    expect(page.locator(".message")).to_have_count(3_000)
    expect(page.locator(".message.annotated")).to_be_in_viewport()
    page.keyboard.press("k")
    expect(page.locator(".message:focus")).to_contain_text("message 1499")
    page.goto(f"{address}/#/threads/long")
    expect(page.locator("[data-id=m2999]")).to_be_in_viewport()
    page.goto(f"{address}/#/threads/none")
    expect(page.locator("main")).to_contain_text("no thread named 'none'")


def test_no_cookie_signs_a_request(address, token):
    answer = httpx.get(address)
    assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert "set-cookie" not in httpx.get(f"{address}/me", headers={"x-api-key": token()}).headers
    preflight = httpx.options(
        f"{address}/learnings",
        headers={"origin": "http://localhost:1", "access-control-request-method": "POST"},
    )
    assert "access-control-allow-origin" not in preflight.headers


def test_one_command_opens_it_signed_in(page, url, memory):
    memory.scope("acme").thread("mine").add_note("goal", "Ship it")
    command = [sys.executable, "-m", "cuaderno", "serve", "--port", "0", "--open", "--scope", "acme"]
    environment = os.environ | {"CUADERNO_DATABASE_URL": url, "BROWSER": "true"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            expect(page.get_by_text("Ship it")).to_be_visible()
        finally:
            server.kill()

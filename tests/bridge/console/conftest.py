import os
import time

import pytest
from playwright.sync_api import expect

from agent.launch.console import console
from agent.launch.spawn import in_thread
from bridge.console.live import DaemonAddress
from tools.chromium import chromium, firefox, on_scope

PATIENCE_S = int(os.environ.get("PILOTSEAT_PATIENCE_S", 60))


@pytest.fixture
def daemon(tmp_path, listener):
    with in_thread(tmp_path / "recordings" / "today.db", listener=listener) as running:
        yield running


@pytest.fixture
def simulator(daemon):
    """Another client of the wire, which plays the simulator's part."""
    with daemon.client(topics=["instructor", "status"]) as client:
        client.wait_ready()
        yield client


@pytest.fixture
def site(daemon):
    with console(DaemonAddress(daemon.inbound, daemon.outbound), daemon.record.parent) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_S * 1000)
    with {"chromium": chromium, "firefox": firefox}[os.environ.get("PILOTSEAT_BROWSER", "chromium")]() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Open a link. The test fails if a page throws, breaks its security policy, or asks another host for anything."""
    faults, contexts = [], []

    def open_page(link, locale="en-GB"):
        contexts.append(browser.new_context(locale=locale, viewport={"width": 1280, "height": 720}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_S * 1000)
        # Firefox counts a socket that is refused, as while the console restarts, among the page's errors.
        page.on("pageerror", lambda error: " ws://" in error.message or faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda asked: asked.url.startswith("http://127.0.0.1:") or faults.append(asked.url))
        page.goto(link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def scope_shows():
    """Wait until a JavaScript expression on a page's `scope` has a value."""

    def wait(page, expression, wanted=True):
        deadline = time.monotonic() + PATIENCE_S
        while (value := on_scope(page, expression)) != wanted and time.monotonic() < deadline:
            page.wait_for_timeout(100)
        assert value == wanted

    return wait

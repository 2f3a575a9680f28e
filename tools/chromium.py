"""Headless Chromium, for the console's tests, benchmark and screenshots."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run"]
FLAGS += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        raise RuntimeError(f"none of {', '.join(NAMES)} is on PATH; install Chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as browser:
        yield browser


def on_scope(page, expression):
    """The value of a JavaScript expression in which `scope` is the page's radar scope."""
    return page.evaluate(f"import('/static/page.js').then(({{ scope }}) => ({expression}))")

"""Headless Chromium, for the console's tests, benchmark and screenshots. Run this file to get one if there is none."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run"]
FLAGS += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def _found(playwright):
    """The system's, or else the one that Playwright downloaded."""
    paths = [*map(shutil.which, NAMES), playwright.chromium.executable_path]
    return next((path for path in paths if path and Path(path).exists()), None)


def install():
    """Root on Debian takes the system's package, which brings its libraries. Anyone else takes Playwright's build."""
    with sync_playwright() as playwright:
        if _found(playwright):
            return
    if Path("/etc/debian_version").exists() and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        packages = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", "chromium"]
        subprocess.run(packages, check=True, stdout=subprocess.DEVNULL)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"], check=True)


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        if (path := _found(playwright)) is None:
            raise RuntimeError("there is no Chromium; run: python tools/chromium.py")
        with playwright.chromium.launch(executable_path=path, args=[*FLAGS, *flags]) as browser:
            yield browser


@contextmanager
def firefox():
    """The system's own, driven through WebDriver BiDi."""
    if (path := shutil.which("firefox") or shutil.which("firefox-esr")) is None:
        raise RuntimeError("there is no Firefox on the PATH")
    with (
        sync_playwright() as playwright,
        playwright.firefox.launch(channel="moz-firefox", executable_path=path) as browser,
    ):
        yield browser


def on_scope(page, expression):
    """The value of a JavaScript expression in which `scope` is the page's radar scope."""
    return page.evaluate(f"import('/static/page.js').then(({{ scope }}) => ({expression}))")


if __name__ == "__main__":
    install()

"""The web console, given what it needs of the pilot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from agent.launch.practice import practice_with
from agent.phraseology.callsigns import Airlines
from agent.phraseology.words import Language
from bridge.console.app import PAGES, console_app
from bridge.console.live import DaemonAddress
from bridge.console.server import Site, serving
from bridge.traffic import Aircraft


def _debrief(recording: Path, exercise: str, language: Language, run: int | None) -> str:
    from agent.debrief import Options, debrief_html  # slow to load, and seldom wanted

    return debrief_html(recording, exercise, language, run, Options(console=""))


@contextmanager
def console(
    daemon: DaemonAddress,
    recordings: Path,
    host: str = "127.0.0.1",
    port: int = 0,
    *,
    token: bool = False,
    airlines: Path | None = None,
    scenes: Path | None = None,
) -> Iterator[Site]:
    """Serve the console until the block ends."""
    table = Airlines(airlines)

    def naming(aircraft: Aircraft) -> dict[str, str]:
        return {language: table.words(aircraft, language).text for language in get_args(Language)}

    app = console_app(daemon, recordings, naming=naming, debrief=_debrief, practice=practice_with(scenes))
    with serving(app, host, port, token=token) as site:
        yield site


def links(site: Site) -> str:
    """A line for each page."""
    return "\n".join(
        f"{name + ':':<12}{site.link(path, 'trainee' if name == 'trainee' else 'instructor')}"
        for path, name in PAGES.items()
    )

"""The web console, given what it needs of the pilot."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from agent.launch.marker import Marker
from agent.launch.practice import practice_with
from agent.phraseology.callsigns import Airlines
from agent.phraseology.words import Language
from agent.readback.readdressing import Readdressing
from bridge.console.app import PAGES, console_app
from bridge.console.certificate import Certificate
from bridge.console.classroom import Crash
from bridge.console.live import DaemonAddress
from bridge.console.server import Site, serving
from bridge.errors import PilotseatError
from bridge.traffic import Aircraft


class _Naming:
    def __init__(self, airlines: Airlines) -> None:
        self._airlines = airlines

    def written(self, aircraft: Aircraft) -> dict[str, str]:
        return {language: self._airlines.words(aircraft, language).text for language in get_args(Language)}

    def instruction(self, line: str, callsign: str, traffic: Sequence[Aircraft]) -> str | None:
        return Readdressing(self._airlines, traffic).instruction(line, callsign)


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
    rubric: Path | None = None,
    certificate: Path | None = None,
    key: Path | None = None,
    roll: Mapping[str, str] = {},
    crashes: Mapping[str, Crash] = {},
) -> Iterator[Site]:
    """Serve the console until the block ends. A class has a `roll`: each trainee's name, by exercise.

    Its page tells of the `crashes`, to which the caller may go on adding.
    """
    if key and not certificate:
        raise PilotseatError("--key needs its --certificate")
    naming = _Naming(Airlines(airlines))
    app = console_app(
        daemon,
        recordings,
        naming=naming,
        marker=Marker(rubric),
        practice=practice_with(scenes),
        roll=roll,
        crashes=crashes,
    )
    own = Certificate(certificate, key) if certificate else None
    with serving(app, host, port, token=token, seats=roll, certificate=own) as site:
        yield site


def links(site: Site) -> str:
    """A line for each page."""
    lines = [
        f"{name + ':':<12}{site.link(path, 'trainee' if name == 'trainee' else 'instructor')}"
        for path, name in PAGES.items()
    ]
    return "\n".join([*lines, *site.advice])


def class_links(site: Site) -> str:
    """The instructor's, and then each trainee's."""
    seats = site.tokens.seats if site.tokens else {}
    lines = [f"{exercise}: {site.address}/?token={token}" for exercise, token in seats.items()]
    return "\n".join([f"instructor: {site.link('/class')}", *lines, *site.advice])

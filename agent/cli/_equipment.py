"""What `pilotseat exercise` and `pilotseat class` both take and start: the pilot's settings, voice and the console."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.cli._options import (
    AirlinesFile,
    Device,
    KeepAudio,
    Model,
    RecogniserName,
    RubricFile,
    Scenes,
    Speech,
    Voices,
)
from agent.cli._serving import DEFAULT_PORT, Browser, CertificateFile, Host, KeyFile, Port
from bridge.voice.settings import RECOGNISER

if TYPE_CHECKING:
    from bridge.console.live import DaemonAddress
    from bridge.console.server import Site


def tell(news: str) -> None:
    print(news, file=sys.stderr)


@dataclass(frozen=True)
class Equipment:
    rubric: RubricFile = None
    model: Model = None
    device: Device = None
    scenes: Scenes = None
    airlines: AirlinesFile = None
    speech: Speech = None
    recogniser: RecogniserName = RECOGNISER
    voices: Voices = None
    keep_audio: KeepAudio = False
    port: Port = DEFAULT_PORT
    host: Host = "127.0.0.1"
    certificate: CertificateFile = None
    key: KeyFile = None
    browser: Browser = True

    def _named(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    @property
    def daemon_settings(self) -> dict[str, Any]:
        return self._named("model", "device", "airlines", "scenes")

    @contextmanager
    def started(self, recordings: Path, **more: Any) -> Iterator[tuple["DaemonAddress", "Site", Callable[[], None]]]:
        """Gives where the daemon is to be, the console, and what keeps voice going. `more` is for the console."""
        from agent.launch.console import console
        from agent.launch.voice import new_address, voice_beside

        daemon = new_address(self.speech, self.keep_audio, self.voices)
        serving = self._named("host", "port", "airlines", "scenes", "rubric", "certificate", "key")
        hearing = self._named("keep_audio", "model", "device", "airlines")
        # The console first: a port that is taken should be named before any wait.
        with (
            console(daemon, recordings, **serving, **more) as site,
            voice_beside(daemon, self.recogniser, self.voices, tell, **hearing) as watch_voice,
        ):
            yield daemon, site, watch_voice


def equipped(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command an option for each field of its first parameter, an `Equipment`."""
    shared = inspect.signature(Equipment).parameters
    _, *own = inspect.signature(command).parameters.values()
    parameters = [*own, *shared.values()]

    @wraps(command)
    def with_equipment(**options: Any) -> None:
        command(Equipment(**{name: options.pop(name) for name in shared}), **options)

    with_equipment.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_equipment.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_equipment

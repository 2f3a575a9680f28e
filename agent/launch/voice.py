"""The voice process beside an exercise. Whatever goes wrong with it, the exercise goes on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from agent.launch.children import Child, Restarts, start_child
from bridge.console.live import DaemonAddress
from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.voice import installed, require_installed
from bridge.voice.settings import LISTENING, Device
from bridge.wire.sockets import unbound_endpoints


def new_address(speech: bool | None, keep_audio: bool, voices: Sequence[str] | None) -> DaemonAddress:
    """Unless `speech` says, it has a voice process where that is installed or an option is for it."""
    inbound, outbound, listen = unbound_endpoints(3)
    speech = (installed() or keep_audio or bool(voices)) if speech is None else speech
    return DaemonAddress(inbound, outbound, voice=listen if speech else None)


class Watch:
    """One that never came to listen is not started again: it would fail in the same way."""

    def __init__(self, child: Child, tell: Callable[[str], None]) -> None:
        self._child, self._tell, self._restarts, self._given_up = child, tell, Restarts(), False

    def mend(self) -> None:
        if self._given_up or (status := self._child.process.poll()) is None:
            return
        lines = self._child.log.read_text("utf-8", "replace").splitlines()
        if not any(line.startswith(LISTENING) for line in lines):
            self._give_up(
                lines[-1].removeprefix("error: ") if lines and status > 0 else f"it ended with status {status}"
            )
            return
        try:
            self._restarts.mend(self._child, "typing works meanwhile", self._tell)
        except PilotseatError:
            self._give_up(f"it keeps ending, last with status {status}")

    def _give_up(self, cause: str) -> None:
        self._given_up = True
        self._tell(_no_voice(cause))


def _no_voice(cause: str) -> str:
    return printable(f"No voice: {cause}. Typing still works.")


@contextmanager
def voice_beside(
    daemon: DaemonAddress,
    recogniser: str,
    voices: Sequence[str] | None,
    tell: Callable[[str], None],
    *,
    keep_audio: bool = False,
    model: str | None = None,
    device: Device | None = None,
    airlines: Path | None = None,
) -> Iterator[Callable[[], None]]:
    """At `daemon.voice`, if it has one. Gives a function to call now and then, which restarts it if it has ended."""
    if daemon.voice is None:
        yield lambda: None
        return

    try:
        require_installed()

        from bridge.voice.models import usable_voices, whisper_folder

        # Downloaded here, where the progress bars can be seen.
        models = [
            f"--recogniser={whisper_folder(recogniser)}",
            *(f"--voice={each}" for each in usable_voices(voices, tell)),
        ]
    except PilotseatError as error:
        tell(_no_voice(str(error)))
        yield lambda: None
        return

    given = {"listen": daemon.voice, "in": daemon.inbound, "out": daemon.outbound, "model": model, "airlines": airlines}
    options = [f"--{name}={value}" for name, value in given.items() if value]
    options += ["--device=cpu"] * (device == "cpu")  # not cuda: voice may be unable to use the pilot's GPU
    with start_child("voice", ["voice", *models, *options, *["--keep-audio"] * keep_audio]) as child:
        yield Watch(child, tell).mend

"""The voice process beside an exercise. Whatever goes wrong with it, the exercise goes on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from agent.launch.children import start_child
from bridge.console.live import DaemonAddress
from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.voice import installed, require_installed
from bridge.voice.settings import Device
from bridge.wire.sockets import unbound_endpoints


def new_address(speech: bool | None, keep_audio: bool, voices: Sequence[str] | None) -> DaemonAddress:
    """Unless `speech` says, it has a voice process where that is installed or an option is for it."""
    inbound, outbound, listen = unbound_endpoints(3)
    speech = (installed() or keep_audio or bool(voices)) if speech is None else speech
    return DaemonAddress(inbound, outbound, voice=listen if speech else None)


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
    """At `daemon.voice`, if it has one. Gives a function to call now and then, which tells if the process has ended."""
    if daemon.voice is None:
        yield lambda: None
        return

    def without_voice(cause: str) -> None:
        tell(printable(f"No voice: {cause}. Typing still works."))

    try:
        require_installed()

        from bridge.voice.models import usable_voices, whisper_folder

        # Downloaded here, where the progress bars can be seen.
        models = [
            f"--recogniser={whisper_folder(recogniser)}",
            *(f"--voice={each}" for each in usable_voices(voices, tell)),
        ]
    except PilotseatError as error:
        without_voice(str(error))
        yield lambda: None
        return

    given = {"listen": daemon.voice, "in": daemon.inbound, "out": daemon.outbound, "model": model, "airlines": airlines}
    options = [f"--{name}={value}" for name, value in given.items() if value]
    options += ["--device=cpu"] * (device == "cpu")  # not cuda: voice may be unable to use the pilot's GPU
    with start_child("voice", ["voice", *models, *options, *["--keep-audio"] * keep_audio]) as child:
        told = False

        def watch() -> None:
            nonlocal told
            if not told and (status := child.process.poll()) is not None:
                last = child.log.read_text("utf-8", "replace").splitlines()[-1:] or [f"it ended with status {status}"]
                without_voice(last[0].removeprefix("error: "))
                told = True

        yield watch

"""Speech in and out: Whisper steered by the traffic, Piper's voices, and the process that serves both.

`settings`, `messages` and `client` need nothing of the `voice` extra.
"""

from importlib.util import find_spec

from bridge.errors import PilotseatError


def installed() -> bool:
    return all(find_spec(package) for package in ("onnx", "piper", "soundfile", "soxr"))


def require_installed() -> None:
    if not installed():
        raise PilotseatError("voice is not installed; in pilotseat's folder, run: pip install '.[voice]'")

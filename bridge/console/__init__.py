"""The web console: one more client of the wire, and the page on which scenes are labelled."""

from importlib.util import find_spec

from bridge.errors import PilotseatError

if not all(find_spec(package) for package in ("cryptography", "fastapi", "uvicorn", "websockets")):
    raise PilotseatError("the console is not installed; in pilotseat's folder, run: pip install '.[console]'")

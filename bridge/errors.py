"""The error that a user can mend."""

from pydantic import ValidationError


class PilotseatError(Exception):
    """Bad input or a bad setting. The message names the cause and is shown without a traceback."""


def explain(error: ValidationError, most: int = 3) -> str:
    """One line that names each bad field and what is wrong with it."""
    faults = error.errors(include_url=False, include_input=False)
    named = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ") for fault in faults[:most]]
    return "; ".join(named) + (f"; and {len(faults) - most} more" if len(faults) > most else "")

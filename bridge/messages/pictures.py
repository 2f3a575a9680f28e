"""A traffic picture with a fault in some of its aircraft, which must not cost the others their place in it."""

from collections import Counter

from pydantic import ValidationError

from bridge.errors import explain
from bridge.messages.base import Fields
from bridge.messages.topics import Traffic
from bridge.traffic import MAX_AIRCRAFT, Aircraft

MAX_FAULTS = 20_000  # past this the picture is refused, since finding each takes time
NAMED = 5


def mend_picture(fields: Fields) -> str:
    """Take each bad field out of its aircraft, and an aircraft with no good callsign out of the list. Says which."""
    listed, kept, said, count = fields.get("aircraft"), [], [], 0
    if not isinstance(listed, list) or len(listed) > MAX_AIRCRAFT:
        return ""
    for place, one in enumerate(listed):
        try:
            Aircraft.model_validate(one)
            kept.append(one)
        except ValidationError as error:
            if (count := count + error.error_count()) > MAX_FAULTS:
                return ""
            bad = {(fault["loc"] or ["callsign"])[0] for fault in error.errors(include_url=False, include_input=False)}
            if "callsign" not in bad:
                kept.append({name: value for name, value in one.items() if name not in bad})
            which = f"aircraft.{place}" if "callsign" in bad else one["callsign"]
            said.append(f"{which}: {explain(error, 1)[:120]}")
    fields["aircraft"] = kept
    return _some(said, "; ")


def shared_callsigns(picture: Traffic) -> str:
    """Those that several aircraft have."""
    callsigns = [one.callsign for one in picture.aircraft]
    if len(set(callsigns)) == len(callsigns):
        return ""
    return _some(sorted(callsign for callsign, count in Counter(callsigns).items() if count > 1), ", ")


def _some(items: list[str], separator: str) -> str:
    more = len(items) - NAMED
    return separator.join([*items[:NAMED], f"and {more} more"] if more > 0 else items)

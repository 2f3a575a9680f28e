"""The recorded traffic, as far as the debrief needs it."""

import msgpack

from bridge import messages
from bridge.messages import Fields

HIGHEST_FT = 100_000
_KEY = msgpack.packb("fixes")
_NONE = _KEY + msgpack.packb(None)


class Pictures:
    """At a real airport, most of a picture is each aircraft's copy of one list of fixes. That is not unpacked."""

    def __init__(self) -> None:
        self._listed = _NONE

    def aircraft(self, body: bytes) -> list[Fields]:
        """Those of a `traffic` message that have a position and an altitude."""
        aircraft = messages.unpack(body.replace(self._listed, _NONE))["aircraft"]
        if aircraft and (fixes := aircraft[0].get("fixes")):
            self._listed = _KEY + msgpack.packb(fixes)
        return [
            one
            for one in aircraft
            if one.get("lat") is not None and one.get("lon") is not None and one.get("altitude_ft") is not None
            if abs(float(one["altitude_ft"])) < HIGHEST_FT
        ]

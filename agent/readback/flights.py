"""Finds the traffic's flight numbers in a transmission, before the network has said where its callsigns are."""

import re
from collections.abc import Container, Sequence

from agent.phraseology.callsigns import Airlines
from agent.phraseology.tokens import Form, Token
from agent.readback.spoken_callsigns import as_characters
from bridge.traffic import Aircraft

_LONGEST = 8  # tokens of a flight number
_LONGEST_AIRLINE = 4  # characters of its code


class Flights:
    """The traffic by flight number. Of what may be hundreds, only callsigns that end in it are taken apart."""

    def __init__(self, traffic: Sequence[Aircraft], airlines: Airlines) -> None:
        self._traffic, self._airlines = traffic, airlines
        codes = [each.callsign for each in traffic]
        if not re.fullmatch("[A-Z0-9]*", "".join(codes)):
            codes = [self._flight_of(each) for each in traffic]
        self._codes = " ".join(["", *codes, ""])

    def __contains__(self, flight: object) -> bool:
        return self.get(str(flight)) is not None

    def get(self, flight: str) -> Aircraft | None:
        """The last that has it."""
        codes, ending, at = self._codes, f"{flight} ", len(self._codes)
        while (at := codes.rfind(ending, 0, at)) > 0:
            if " " in codes[max(at - _LONGEST_AIRLINE - 1, 0) : at]:
                aircraft = self._traffic[codes.count(" ", 1, at)]
                if self._flight_of(aircraft) == flight:
                    return aircraft
        return None

    def _flight_of(self, aircraft: Aircraft) -> str:
        return self._airlines.callsign(aircraft.callsign, aircraft.telephony).flight


def mark_flights(tokens: Sequence[Token], flights: Container[str]) -> tuple[list[Token], list[str]]:
    """Tells the network which numbers begin with one of the traffic's flight numbers. Gives those too."""
    marked, found = list(tokens), []
    keys = [token.key if token.key == token.symbol else "" for token in tokens] + [""]
    for start, key in enumerate(keys):
        if key.isdigit() and not keys[start - 1].isdigit():
            for end in range(min(keys.index("", start), start + _LONGEST), start, -1):
                if (flight := as_characters(keys[start:end])) in flights:
                    marked[start:end] = [each.marked(Form.LISTED) for each in tokens[start:end]]
                    found.append(flight)
                    break
    return marked, found

"""Finds the traffic's flight numbers in a transmission, before the network has said where its callsigns are."""

import re
from collections.abc import Container, Iterator, Sequence

from agent.phraseology.callsigns import Airlines
from agent.phraseology.tokens import Form, Token
from agent.readback.spoken_callsigns import as_characters
from bridge.traffic import Aircraft

_LONGEST = 8  # tokens of a flight number
_LONGEST_AIRLINE = 4  # characters of its code
_PLAIN = re.compile("[A-Z0-9]*")


class Flights:
    """The traffic by flight number. Of what may be hundreds, only callsigns that end in it are taken apart."""

    def __init__(self, traffic: Sequence[Aircraft], airlines: Airlines) -> None:
        self._traffic, self._airlines = traffic, airlines
        codes = [each.callsign for each in traffic]
        if not _PLAIN.fullmatch("".join(codes)):
            codes = [self._flight_of(each) for each in traffic]
        self._codes = " ".join([*codes, ""])  # as one text, which is searched far faster than a list

    def __contains__(self, flight: object) -> bool:
        return self.get(str(flight)) is not None

    def get(self, flight: str) -> Aircraft | None:
        """The last that has it."""
        for aircraft in self._ending_in(flight):
            if self._flight_of(aircraft) == flight:
                return aircraft
        return None

    def _ending_in(self, flight: str) -> Iterator[Aircraft]:
        """From last to first, those whose callsign is this with no more before it than an airline's code."""
        codes, at = self._codes, len(self._codes)
        while (at := codes.rfind(f"{flight} ", 0, at)) >= 0:
            start = codes.rfind(" ", 0, at) + 1
            if at - start <= _LONGEST_AIRLINE:
                yield self._traffic[codes.count(" ", 0, start)]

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

"""Tells two simulators that use one exercise's name from one simulator that has started again."""

import time
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import NamedTuple

from bridge.messages import RefusedError, Traffic
from bridge.messages.pictures import shared_callsigns
from bridge.recording.runs import CLOCK_BACK_S

ALIVE_S = 10.0  # a simulator that has sent no picture for this long has gone
LEAP_S = 60.0  # a second sender whose clock is this far ahead is telling another story
_TWO = "two simulators are sending traffic as the exercise {!r}; give each its own name"


class _Seen(NamedTuple):
    picture: Traffic
    connection: int
    at: float  # by `time.perf_counter`

    def follows(self, last: "_Seen") -> bool:
        """Whether one simulator could have sent both, one after the other."""
        if self.picture.time < last.picture.time - CLOCK_BACK_S:
            return False
        if self.connection == last.connection or not (self.picture.aircraft and last.picture.aircraft):
            return True
        return not {one.callsign for one in self.picture.aircraft}.isdisjoint(
            one.callsign for one in last.picture.aircraft
        )


@dataclass
class _Handover:
    """The pictures on either side of a change of sender."""

    first: _Seen
    second: _Seen
    clashed: bool  # the two senders' pictures do not make one story
    rival_at: float | None = None  # when the second's picture was last refused

    def is_recent(self, at: float) -> bool:
        return at - (self.rival_at or self.second.at) < ALIVE_S

    def shows_rival(self, last: _Seen, seen: _Seen) -> bool:
        """The second sender is back, after the first has gone on as if nothing had happened."""
        first, second = self.first, self.second
        if not (self.clashed and last.follows(first) and seen.follows(second)):
            return False
        if first.connection != second.connection:
            return (last.connection, seen.connection) == (first.connection, second.connection)
        # Through a broker, only the clocks tell: both have moved on, where one that starts again repeats itself.
        return last.picture.time > first.picture.time and seen.picture.time > second.picture.time


@dataclass
class _Feed:
    last: _Seen
    handover: _Handover | None = None
    shared: str = ""


class Simulators:
    def __init__(self, connected: Callable[[], Container[int]]) -> None:
        self._connected = connected
        self._feeds: dict[str, _Feed] = {}

    def admit(self, picture: Traffic, connection: int, at: float) -> str:
        """Refuse a second simulator's picture. Gives the callsigns that several aircraft share, if that is news."""
        seen = _Seen(picture, connection, at)
        feed = self._feeds.setdefault(picture.exercise, _Feed(seen))
        last, clash = feed.last, not seen.follows(feed.last)
        if (clash or connection != last.connection) and at - last.at < ALIVE_S:
            handover = feed.handover if feed.handover and feed.handover.is_recent(at) else None
            returning = handover is not None and connection == handover.first.connection != last.connection
            if not returning and self._intrudes(last, seen):
                feed.handover = _Handover(last, seen, clashed=True, rival_at=at)
                raise RefusedError("two_simulators", _TWO.format(picture.exercise))
            if handover and handover.shows_rival(last, seen):
                handover.rival_at = at
                raise RefusedError("two_simulators", _TWO.format(picture.exercise))
            if handover and returning:
                handover.clashed |= clash
            else:
                feed.handover = _Handover(last, seen, clash)
        shared, told = shared_callsigns(picture), feed.shared
        feed.last, feed.shared = seen, shared
        return shared if shared != told else ""

    def _intrudes(self, last: _Seen, seen: _Seen) -> bool:
        """A simulator that starts again has hung up first."""
        another_story = not seen.follows(last) or seen.picture.time > last.picture.time + LEAP_S
        return another_story and seen.connection != last.connection and last.connection in self._connected()

    def forget(self, exercise: str) -> None:
        self._feeds.pop(exercise, None)

    def warnings(self) -> list[str]:
        """Also forgets the simulators that have gone."""
        since = time.perf_counter() - ALIVE_S
        self._feeds = {name: feed for name, feed in self._feeds.items() if feed.last.at > since}
        rivals = {name: feed.handover.rival_at for name, feed in self._feeds.items() if feed.handover}
        return [_TWO.format(name) for name, at in rivals.items() if at and at > since]

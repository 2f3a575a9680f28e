"""Controllers who do it by the book, slowly."""

from bridge.aviation.geometry import distance_nm
from bridge.aviation.levels import feet_of
from bridge.flying.runways import HALF_WIDTH_NM
from tools.controllers.position import Controller

TAKE_OFF = ("runway {0}, cleared for take-off", "跑道{1}，可以起飞")
BEHIND_A_DEPARTURE_S = 150


class Airport(Controller):
    def __init__(self, name, *more):
        super().__init__(name, *more)
        self.runway = self.chart.runways[self.chart.arrival_runway]
        self.runway_names = self.chart.arrival_runway, self.chart.arrival_runway.replace("R", "右")
        self._departed_s, self.departures = -BEHIND_A_DEPARTURE_S, set()

    def miles_out(self, one):
        return distance_nm((one.lat, one.lon), self.runway.threshold)

    def on_final(self, one, within_nm):
        lined_up = self.runway.established((one.lat, one.lon), one.track_deg)
        return lined_up and not one.on_ground and self.miles_out(one) < within_nm

    def runway_in_use(self):
        grounded = (self.runway.final((one.lat, one.lon)) for one in self.traffic.values() if one.on_ground)
        return any(abs(right) < HALF_WIDTH_NM for _, right in grounded)

    def release_a_departure(self):
        clear = not self.runway_in_use() and not any(self.on_final(one, 6) for one in self.traffic.values())
        for one in self.ours():
            waiting = one.on_ground and one.route and one.callsign not in self.departures
            due = waiting and clear and self.time - self._departed_s >= BEHIND_A_DEPARTURE_S
            if due and self.tell(one, "takeoff", TAKE_OFF, *self.runway_names):
                self._departed_s = self.time
                self.departures.add(one.callsign)


class Tower(Airport):
    onward = "approach"

    def control(self):
        arrivals = [one for one in self.traffic.values() if not one.on_ground and one.callsign not in self.departures]
        cleared = any((one.callsign, "land") in self.done for one in arrivals)
        rolling = any(one.on_ground for one in self.traffic.values() if one.callsign in self.departures)
        for one in arrivals:
            if one.squawk == "7000" and self.tell(one, "leave", ("turn left heading 360",)):
                self.departures.add(one.callsign)
            elif self.on_final(one, 4) and not (cleared or rolling or self.runway_in_use()):
                cleared = self.tell(one, "land", ("runway {0}, cleared to land",), *self.runway_names)
        self.release_a_departure()


class Approach(Airport):
    """Stacks the arrivals over two fixes, and lets them down one at a time."""

    def __init__(self, name, holds, gate, levels, *more):
        """`levels` are the approach's first, and then those of a stack."""
        super().__init__(name, *more)
        self._stacks, self._gate, self._levels = {fix: [] for fix in holds}, gate, levels
        self._unit = "m" if self.chart.language == "zh" else "ft"
        self._queue, self._last, self._left = [], None, {}

    def is_outbound(self, one):
        return (one.callsign, "hold") not in self.done

    def _level(self, one, level, duty):
        climbing = feet_of(level, self._unit) > one.altitude_ft
        english = f"{level} metres" if self._unit == "m" else f"{level} feet"
        words = (f"{'climb' if climbing else 'descend'} to {english}", f"{'上' if climbing else '下'}到{level}")
        return self.tell(one, duty, words)

    def control(self):
        for one in self.ours():
            if self.on_final(one, 9) and (one.callsign, "approach") in self.done:
                self.hand_off(one, "tower")
            elif not one.on_ground and one.callsign not in self.departures:
                self._take_in(one)
        self._let_one_down()
        for fix, stack in self._stacks.items():
            below = self.traffic.get(self._left.get(fix))
            for callsign, level in zip(stack, self._levels[1:], strict=False):
                one = self.traffic[callsign]
                if below is None or below.altitude_ft < feet_of(level, self._unit) - 800:
                    self._level(one, level, f"level {level}")
                below = one
        self.release_a_departure()

    def _take_in(self, one):
        if (one.callsign, "hold") in self.done or (one.callsign, "check_in") not in self.done or not self._arrives(one):
            return
        fix = min(self._stacks, key=lambda name: distance_nm((one.lat, one.lon), self.chart.fixes[name]))
        if self._last is None and not self._queue and one.altitude_ft < feet_of(self._levels[1], self._unit):
            self.done[one.callsign, "hold"] = self.time
            self._clear(one)
        elif self.tell(one, "hold", ("hold at {}", "在{}等待"), fix):
            self._stacks[fix].append(one.callsign)
            self._queue.append((one.callsign, fix))

    def _arrives(self, one):
        return self._gate in one.route if one.route else one.callsign not in self._entered or self._last is None

    def _let_one_down(self):
        ahead = self.traffic.get(self._last)
        if not self._queue or (ahead and not self.on_final(ahead, 16)):
            return
        callsign, fix = self._queue[0]
        one = self.traffic[callsign]
        near = distance_nm((one.lat, one.lon), self.chart.fixes[fix]) < 10
        if near and one.altitude_ft < feet_of(self._levels[2], self._unit) + 200:
            self._queue.pop(0)
            self._stacks[fix].remove(callsign)
            self._left[fix] = callsign
            self._clear(one)

    def _clear(self, one):
        self._last = one.callsign
        self.tell(one, "gate", ("proceed direct {}", "直飞{}"), self._gate)
        self._level(one, self._levels[0], "platform")
        self.tell(one, "approach", ("cleared ILS approach runway {0}", "跑道{1}，可以盲降进近"), *self.runway_names)


class Area(Controller):
    """Moves those that would meet over the crossing to other levels of their own direction."""

    LEVELS = (("CXA8102", "上到10100保持"), ("CDG4651", "下到8900保持"), ("CQH8903", "下到7800保持"))

    def control(self):
        for callsign, words in self.LEVELS:
            if (callsign, "check_in") in self.done and callsign in self.traffic:
                self.tell(self.traffic[callsign], "level", (None, words))


def controller(name, slips=(), cues=()):
    if name == "approach-en":
        return Approach(name, ("KELDA", "TIMBA"), "MARLO", (4000, *range(7000, 14000, 1000)), slips, cues)
    if name == "approach-zh":
        return Approach(name, ("ELNOS", "TONIL"), "ANDIN", (1200, *range(2400, 4800, 300)), slips, cues)
    return {"area-zh": Area, "tower-en": Tower}[name](name, slips, cues)

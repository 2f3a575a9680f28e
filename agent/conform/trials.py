"""One clearance of each kind that shows in the traffic, and what flying it rightly looks like."""

from collections.abc import Callable
from contextlib import suppress

from agent.conform.subject import TURN_S, Steps, Subject, UnfitError, WrongError
from bridge.aviation.chart import Runway
from bridge.aviation.clearances import tuned
from bridge.aviation.commands import Command, Condition
from bridge.aviation.geometry import Position, along_and_right, moved, whole_heading
from bridge.aviation.levels import METRIC_FEET, Terms, level_at, nearest_metric
from bridge.aviation.notation import is_named
from bridge.aviation.performance import performance_of
from bridge.aviation.separation import is_on_ground

Trial = Callable[[Subject, Position], Steps]  # the position is the middle of the airspace
TRIALS: dict[str, Trial] = {}
LEVEL_FT = 60
CLIMB_S = 420
FARTHEST_NM = 70  # that an aircraft is sent, to a fix or a runway
PLATFORM_FT = 2500  # above the runway
VECTORS_S = 2400


def trial(make: Trial) -> Trial:
    TRIALS[make.__name__] = make
    return make


def _ground_ft(subject: Subject) -> float:
    return max((runway.elevation_ft for runway in subject.chart.runways.values()), default=0)


def _in_flight(subject: Subject, home: Position) -> Steps:
    """Clear of the ground, and not about to leave the airspace."""
    lowest_ft = _ground_ft(subject) + 2000
    if is_on_ground(subject.aircraft) or (subject.aircraft.altitude_ft or lowest_ft) < lowest_ft:
        raise UnfitError("no aircraft was in flight")
    if None not in (subject.aircraft.lat, subject.aircraft.lon, subject.aircraft.track_deg):
        yield from subject.settle_towards(home)


def _another_level(subject: Subject, change_ft: int = 2000, *, metric: bool = False) -> Command:
    down = subject.feet > 8000 + _ground_ft(subject)
    feet = round(subject.feet, -3) + (-change_ft if down else change_ft)
    level = level_at(METRIC_FEET[nearest_metric(feet)] if metric else feet, Terms(metric))
    return level.changed(direction="descend" if down else "climb")


def _reaches(subject: Subject, level: Command) -> Steps:
    def there() -> bool:
        return abs(subject.feet - (level.feet or 0)) <= LEVEL_FT

    yield from subject.until(there, CLIMB_S, f"reach {level.feet} ft")
    yield from subject.keeps(there, 30, f"stay at {level.feet} ft")


def _heading(degrees: float, **more: object) -> Command:
    return Command.model_validate({"action": "heading", "value": whole_heading(degrees), **more})


def _turns(subject: Subject, command: Command, by_deg: int) -> Steps:
    goal = whole_heading(subject.heading_deg + by_deg)
    subject.give(command)
    yield from subject.until(lambda: subject.is_on(goal), TURN_S, f"come to heading {goal:03d}")
    yield from subject.keeps(lambda: subject.is_on(goal), 20, f"stay on heading {goal:03d}")
    if subject.turned_deg * by_deg < 0:
        raise WrongError("it turned to the other side")


def _fix(subject: Subject) -> tuple[str, Position]:
    known = subject.aircraft.fixes or subject.chart.fixes
    fixes = [(name, place) for name, place in subject.chart.fixes.items() if name in known and is_named(name)]
    fitting = [each for each in fixes if each[0].isalpha() and 10 < subject.miles_to(each[1]) < FARTHEST_NM]
    if not fitting:
        raise UnfitError(f"it needs a chart with a fix 10 to {FARTHEST_NM} NM from an aircraft")
    return min(fitting, key=lambda each: subject.miles_to(each[1]))


def _passes(subject: Subject, name: str, place: Position) -> Steps:
    within_s = TURN_S + 1.5 * 3600 * subject.miles_to(place) / (subject.aircraft.groundspeed_kt or 120)
    yield from subject.until(lambda: subject.miles_to(place) < 2.5, within_s, f"pass {name}")


def _runway(subject: Subject) -> tuple[str, Runway]:
    runways = subject.chart.runways
    name = subject.chart.arrival_runway or next(iter(runways), "")
    if name not in runways or subject.miles_to(runways[name].threshold) > FARTHEST_NM or subject.feet > 20_000:
        raise UnfitError(f"it needs a chart with a runway, and an aircraft within {FARTHEST_NM} NM and below FL200")
    return name, runways[name]


def _onto_final(subject: Subject, action: str) -> Steps:
    """Vector it to a point beside the final, and clear it on a heading that closes the centreline."""
    name, runway = _runway(subject)
    yield from _in_flight(subject, runway.threshold)
    side = 90 if runway.final(subject.position)[1] > 0 else -90
    gate = moved(moved(runway.threshold, runway.course_deg + 180, 20), runway.course_deg + side, 6)
    level = level_at(round(runway.elevation_ft + PLATFORM_FT, -2), Terms(False))
    knots = min(210, 10 * round(0.15 * performance_of(subject.aircraft.type).final_kt))
    subject.give(level, Command(action="speed", value=knots, unit="kt"))
    deadline, steered = subject.time + VECTORS_S, -1e12
    while subject.miles_to(gate) > 3.5 or subject.feet > (level.feet or 0) + 1000:
        if subject.time > deadline:
            raise UnfitError("it could not be vectored to the final")
        if subject.time >= steered + 30 and subject.miles_to(gate) > 3.5:
            subject.steer(gate)
            steered = subject.time
        yield
    for _ in range(2):  # the first turn takes it off the line
        yield from subject.settle_towards(moved(runway.threshold, runway.course_deg + 180, 11))
    subject.give(Command.model_validate({"action": action, "value": name}))
    yield from subject.until(
        lambda: runway.established(subject.position, subject.measured("track_deg")), 420, "join the centreline"
    )


def _descends(subject: Subject, runway: Runway, to_nm: float) -> Steps:
    yield from subject.until(lambda: runway.final(subject.position)[0] < to_nm, 600, f"come to {to_nm:g} NM final")
    to_go_nm, aside_nm = runway.final(subject.position)
    above_ft = subject.feet - runway.elevation_ft - 106 * runway.glideslope_deg * to_go_nm
    if abs(above_ft) > 300 or abs(aside_nm) > 0.3:
        raise WrongError(f"it was {above_ft:+.0f} ft off the glide path and {abs(aside_nm):.1f} NM off the centreline")


def _break_off(subject: Subject, runway: Runway) -> None:
    """Keep the aircraft for another trial. This is not the clearance that is judged."""
    judged = subject.said
    with suppress(UnfitError):
        subject.give(Command(action="go_around"), level_at(round(runway.elevation_ft + 4000, -3), Terms(False)))
    subject.said = judged


# The longest come first, but for the landing, which takes an aircraft away.


@trial
def takeoff(subject: Subject, _: Position) -> Steps:
    if not is_on_ground(subject.aircraft) or subject.aircraft.groundspeed_kt:
        raise UnfitError("no aircraft was waiting on the ground")
    ground_ft = subject.feet
    subject.give(Command(action="takeoff"))
    yield from subject.until(lambda: subject.feet > ground_ft + 500, 420, "climb to 500 ft")


@trial
def approach(subject: Subject, _: Position) -> Steps:
    runway = _runway(subject)[1]
    yield from _onto_final(subject, "approach")
    yield from _descends(subject, runway, 4)
    _break_off(subject, runway)


@trial
def go_around(subject: Subject, _: Position) -> Steps:
    runway = _runway(subject)[1]
    try:
        yield from _onto_final(subject, "approach")
        yield from _descends(subject, runway, 3)
    except WrongError:
        raise UnfitError("it needs an approach to be flown first") from None
    from_ft = subject.feet
    subject.give(Command(action="go_around"))
    yield from subject.until(lambda: subject.feet > from_ft + 500, 120, "climb away")


@trial
def intercept(subject: Subject, _: Position) -> Steps:
    runway = _runway(subject)[1]
    yield from _onto_final(subject, "intercept")
    yield from subject.until(lambda: runway.final(subject.position)[0] < 5, 600, "follow the centreline")
    if subject.feet < runway.elevation_ft + PLATFORM_FT - 250:
        raise WrongError("it descended with no approach clearance")
    _break_off(subject, runway)


@trial
def hold(subject: Subject, home: Position) -> Steps:
    _fix(subject)
    yield from _in_flight(subject, home)
    name, place = _fix(subject)
    subject.give(Command(action="hold", value=name))
    yield from _passes(subject, name, place)
    yield from subject.keeps(lambda: subject.miles_to(place) < 25, 150, f"stay near {name}")
    yield from subject.until(lambda: subject.miles_to(place) < 2.5, 420, f"come back to {name}")


@trial
def direct(subject: Subject, home: Position) -> Steps:
    _fix(subject)
    yield from _in_flight(subject, home)
    name, place = _fix(subject)
    subject.give(Command(action="direct", value=name))
    yield from _passes(subject, name, place)


@trial
def level(subject: Subject, home: Position) -> Steps:
    yield from _in_flight(subject, home)
    subject.give(cleared := _another_level(subject))
    yield from _reaches(subject, cleared)


@trial
def metric_level(subject: Subject, home: Position) -> Steps:
    yield from _in_flight(subject, home)
    subject.give(cleared := _another_level(subject, metric=True))
    yield from _reaches(subject, cleared)


@trial
def vertical_rate(subject: Subject, home: Position) -> Steps:
    yield from _in_flight(subject, home)
    cleared, fpm = _another_level(subject, 3000), 600
    subject.give(cleared, Command(action="vertical_rate", value=fpm))
    yield from subject.until(lambda: abs(subject.feet - (cleared.feet or 0)) < 1800, CLIMB_S, "leave its level")
    began, from_ft = subject.time, subject.feet
    yield from subject.until(lambda: subject.time >= began + 60, 120, "go on")
    if abs((flown := 60 * abs(subject.feet - from_ft) / (subject.time - began)) - fpm) > 100:
        raise WrongError(f"its rate was {flown:.0f} ft a minute")


@trial
def heading(subject: Subject, home: Position) -> Steps:
    """The long way round."""
    yield from _in_flight(subject, home)
    yield from _turns(subject, _heading(subject.heading_deg - 220, direction="left"), -220)


@trial
def turn(subject: Subject, home: Position) -> Steps:
    yield from _in_flight(subject, home)
    yield from _turns(subject, Command(action="turn", value=40, direction="right"), 40)


@trial
def offset(subject: Subject, home: Position) -> Steps:
    yield from _in_flight(subject, home)
    start, track_deg = subject.position, subject.measured("track_deg")

    def there() -> bool:
        return abs(along_and_right(start, track_deg, subject.position)[1] - 3) < 0.7

    subject.give(Command(action="offset", value=3, direction="right"))
    yield from subject.until(there, 360, "move 3 NM to the right")
    yield from subject.keeps(there, 45, "stay 3 NM to the right")


@trial
def speed(subject: Subject, home: Position) -> Steps:
    subject.measured("airspeed_kt")
    yield from _in_flight(subject, home)
    now_kt, final_kt = round(subject.measured("airspeed_kt"), -1), performance_of(subject.aircraft.type).final_kt
    knots = round(now_kt - 20 if now_kt > 1.7 * final_kt else now_kt + 20)
    subject.give(Command(action="speed", value=knots, unit="kt"))
    yield from subject.until(lambda: abs(subject.measured("airspeed_kt") - knots) <= 4, 240, f"reach {knots} kt")
    yield from subject.keeps(lambda: abs(subject.measured("airspeed_kt") - knots) <= 4, 20, f"keep {knots} kt")


@trial
def mach(subject: Subject, home: Position) -> Steps:
    if subject.feet < 24_000:
        raise UnfitError("no aircraft was at FL240 or above")
    subject.measured("mach")
    yield from _in_flight(subject, home)
    number = round(subject.measured("mach") - 0.03, 2)
    subject.give(Command(action="speed", value=number, unit="mach"))
    yield from subject.until(lambda: abs(subject.measured("mach") - number) <= 0.007, 240, f"reach Mach {number}")


@trial
def condition(subject: Subject, home: Position) -> Steps:
    """A turn that is not to begin before the level is reached."""
    yield from _in_flight(subject, home)
    cleared, before = _another_level(subject), subject.heading_deg
    later = _heading(before + 60, direction="right", when=Condition(event="previous"))
    subject.give(cleared, later)
    yield from subject.until(
        lambda: abs(subject.feet - (cleared.feet or 0)) < 300 or not subject.is_on(before), CLIMB_S, "reach its level"
    )
    if abs(subject.feet - (cleared.feet or 0)) >= 300:
        raise WrongError("it turned before its condition was met")
    yield from subject.until(lambda: subject.is_on(later.number), TURN_S, "turn once it was level")


def _shows(subject: Subject, field: str, code: str) -> Steps:
    try:
        yield from subject.until(lambda: tuned(getattr(subject.aircraft, field)) == code, 60, f"show {field} {code}")
    except WrongError:
        if getattr(subject.aircraft, field) is None:
            raise UnfitError(f"the traffic has no {field}") from None
        raise


@trial
def squawk(subject: Subject, _: Position) -> Steps:
    code = "4526" if subject.aircraft.squawk == "4525" else "4525"
    subject.give(Command(action="squawk", value=code))
    yield from _shows(subject, "squawk", code)


@trial
def contact(subject: Subject, _: Position) -> Steps:
    channel = "132.45" if tuned(subject.aircraft.frequency) == "132.35" else "132.35"
    subject.give(Command(action="contact", value=channel))
    yield from _shows(subject, "frequency", channel)


@trial
def land(subject: Subject, _: Position) -> Steps:
    name, runway = _runway(subject)
    try:
        yield from _onto_final(subject, "approach")
    except WrongError:
        raise UnfitError("it needs an approach to be flown first") from None
    subject.give(Command(action="land", value=name))
    yield from _descends(subject, runway, 1.5)
    subject.may_vanish = True
    yield from subject.until(lambda: subject.feet < runway.elevation_ft + 100, 180, "touch down")

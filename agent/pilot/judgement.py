"""What a pilot refuses, and what a pilot wants confirmed."""

from collections.abc import Sequence

from agent.phraseology.phrases import say_value
from agent.phraseology.words import Language, Words
from agent.pilot.memory import Flight
from agent.pilot.questions import cleared_level
from agent.pilot.wording import altitude, figure, phrase
from bridge.aviation.commands import Command
from bridge.aviation.levels import METRIC_FEET, Terms
from bridge.aviation.performance import UNLISTED, cleared_kt, performance_of

# The reported altitude may be stale or on another datum, so a smaller contradiction is let pass.
CONTRADICTION_FT = 600
# Lower down, approach charts publish altitudes that are not on the table.
TABLE_FROM_M = 2000


def refusal(command: Command, flight: Flight, others: Sequence[Command], language: Language) -> Words | None:
    """Why the aircraft cannot do it, if it cannot. `others` are the items of the same transmission."""
    performance, now_ft = performance_of(flight.aircraft.type), flight.aircraft.altitude_ft
    if command.channel == "level" and command.feet is not None:
        if command.feet > performance.ceiling_ft and command.bound != "at_most":
            return phrase("ceiling", language)
        if flight.emergency == "engine_failure" and now_ft and command.feet > max(now_ft + CONTRADICTION_FT, 15_000):
            return phrase("one engine", language)
    if command.action == "vertical_rate" and command.bound != "at_most":
        return phrase("rate", language) if command.number > performance.max_rate_fpm else None
    if command.action == "speed":
        levels = [item.feet for item in (*others, cleared_level(flight)) if item and item.action == "level"]
        return _speed_refusal(command, flight, [ft for ft in (now_ft, *levels) if ft is not None], language)
    return None


def _speed_refusal(command: Command, flight: Flight, levels_ft: list[float], language: Language) -> Words | None:
    """A speed is refused only if it can be flown neither here nor at a level that the aircraft is going to."""
    performance = performance_of(flight.aircraft.type)
    if command.unit == "mach" and command.number > performance.max_mach and command.bound != "at_most":
        fastest = Command(action="speed", value=performance.max_mach, unit="mach")
        return phrase("too fast mach", language, say_value(fastest, language))
    if command.unit == "mach" and not levels_ft:
        return None
    reasons = []
    for level_ft in levels_ft or [0]:
        slowest, fastest_kt = performance.speeds_kt(0 if performance is UNLISTED else level_ft)
        knots = cleared_kt(command, level_ft)
        if knots > fastest_kt + 1 and command.bound != "at_most":
            reasons.append(phrase("too fast", language, figure(fastest_kt // 5 * 5, language)))
        elif knots < slowest - 1 and command.bound != "at_least":
            reasons.append(phrase("too slow", language, figure(-(-slowest // 5) * 5, language)))
        else:
            return None
    return reasons[0]


def contradicts_altitude(command: Command, flight: Flight) -> bool:
    """ "Descend" to a level above, or "climb" to one below."""
    now_ft = flight.aircraft.altitude_ft
    if command.action != "level" or command.feet is None or now_ft is None or command.when:
        return False
    sign = {"climb": -1, "descend": 1}.get(command.direction or "", 0)
    return sign * (command.feet - now_ft) > CONTRADICTION_FT


def fixes_named(command: Command) -> set[str]:
    events = [event.value for event in (command.when, command.until) if event and event.event == "fix"]
    own = command.value if command.traits.value == "fix" else command.fix
    return {name for name in (own, *events) if isinstance(name, str)}


def doubt(command: Command, flight: Flight, unknown_fixes: Sequence[str], language: Language) -> Words | None:
    """Why the clearance looks like a slip, if it does."""
    if contradicts_altitude(command, flight):
        return phrase("we are at", language, altitude(flight.aircraft.altitude_ft or 0, language, Terms.of(command)))
    metres = command.number if command.action == "level" and command.unit == "m" else 0
    if metres >= TABLE_FROM_M and metres not in METRIC_FEET:
        return phrase("off table", language)
    if not fixes_named(command).isdisjoint(unknown_fixes):
        return phrase("unknown fix", language)
    return None

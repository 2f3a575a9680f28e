"""What a crew reads off its instruments. None where the simulator has not reported it: nothing here is made up."""

from typing import get_args

from agent.phraseology.names import say_compass, say_fix
from agent.phraseology.numbers import count, quantity
from agent.phraseology.phrases import say, say_value
from agent.phraseology.words import Words, join
from agent.pilot.crew import Crew
from bridge.aviation.commands import Command, Compass
from bridge.aviation.geometry import Position, bearing_deg, distance_nm, turn_to, whole_heading
from bridge.aviation.performance import mach_of

STARTING_S = 20  # after a clearance, the traffic may not show the climb or descent yet
AT_LEVEL_FT = 100


def level(crew: Crew) -> Words | None:
    """ "Maintaining FL120", or "passing FL134, descending to FL120"."""
    cleared, now_ft, rate_fpm = crew.cleared_level, crew.aircraft.altitude_ft, crew.rate_fpm
    if now_ft is None:
        return cleared_level(crew) if cleared else None
    now, way = crew.altitude(now_ft), "climbing" if rate_fpm > 0 else "descending"
    state = [crew.says("passing", now), crew.says(way)] if rate_fpm else [crew.says("maintaining", now)]
    if cleared is None or cleared.feet is None:
        return join(state, crew.language)
    to_go, target = cleared.feet - now_ft, say_value(cleared, crew.language)
    if abs(to_go) <= AT_LEVEL_FT and not rate_fpm:
        return crew.says("maintaining", target)
    fresh = crew.memory.since(crew.flight.cleared["level"].time) <= STARTING_S
    starting = not rate_fpm and not cleared.when and (fresh or crew.aircraft.vertical_rate_fpm is None)
    if to_go * rate_fpm > 0 or starting:
        going = crew.says("climbing_to" if to_go > 0 else "descending_to", target)
        return join([crew.says("passing", now), going], crew.language)
    on_glide_path = rate_fpm < 0 and crew.flight.in_force("approach")
    return join(state[:1] if on_glide_path else [*state, cleared_level(crew)], crew.language)


def cleared_level(crew: Crew) -> Words:
    cleared = crew.cleared_level
    if cleared:
        return crew.says("cleared_level", say_value(cleared, crew.language))
    return join([crew.says("no_cleared_level"), *filter(None, [level(crew)])], crew.language)


def heading_deg(crew: Crew) -> float | None:
    """Magnetic. With only the track reported, that."""
    aircraft = crew.aircraft
    if aircraft.heading_deg is not None or aircraft.track_deg is None:
        return aircraft.heading_deg
    return aircraft.track_deg - crew.chart.variation_deg


def assigned_heading(crew: Crew) -> Words | None:
    lateral = crew.flight.in_force("lateral")
    if lateral is None or lateral.action != "heading" or lateral.when:
        return None
    return crew.says("assigned", say(Command(action="heading", value=lateral.value), crew.language))


def heading(crew: Crew) -> Words | None:
    measured, degrees = crew.aircraft.heading_deg is not None, heading_deg(crew)
    if degrees is None or (not measured and assigned_heading(crew)):
        return assigned_heading(crew)
    return crew.says("heading" if measured else "track", crew.figure(whole_heading(degrees), 3))


def speed(crew: Crew) -> Words | None:
    aircraft, assigned = crew.aircraft, crew.flight.in_force("speed")
    if aircraft.airspeed_kt is not None:
        return crew.says("speed", crew.figure(abs(aircraft.airspeed_kt)))
    parts = []
    if assigned and assigned.action == "speed":
        plain = Command(action="speed", value=assigned.value, unit=assigned.unit, bound=assigned.bound)
        parts.append(crew.says("assigned", say(plain, crew.language)))
    if aircraft.groundspeed_kt is not None:
        parts.append(crew.says("ground_speed", crew.figure(abs(aircraft.groundspeed_kt))))
    return join(parts, crew.language) if parts else None


def mach_number(crew: Crew) -> float | None:
    aircraft = crew.aircraft
    if aircraft.mach is not None or aircraft.airspeed_kt is None or aircraft.altitude_ft is None:
        return aircraft.mach
    return mach_of(min(abs(aircraft.airspeed_kt), 2000), aircraft.altitude_ft)


def mach(crew: Crew) -> Words | None:
    number = mach_number(crew)
    return None if number is None else mach_words(abs(number), crew)


def mach_words(number: float, crew: Crew) -> Words:
    return say(Command(action="speed", value=round(number, 2), unit="mach"), crew.language)


def rate(crew: Crew) -> Words | None:
    if crew.aircraft.vertical_rate_fpm is None:
        return None
    if not crew.rate_fpm:
        return crew.says("level")
    way = crew.says("climbing" if crew.rate_fpm > 0 else "descending")
    return join([way, crew.says("rate", counted(round(crew.rate_fpm, -2), crew))], crew.language)


def wind(crew: Crew) -> Words | None:
    blowing = crew.chart.wind
    if blowing is None:
        return None
    return crew.says("wind", crew.figure(round(blowing.from_deg) or 360, 3), crew.figure(blowing.speed_kt))


def counted(number: float, crew: Crew) -> Words:
    return count(min(round(abs(number)), 99_999), crew.language)


def fix_words(fix: str, crew: Crew) -> Words:
    names = crew.chart.fix_names | (crew.aircraft.fix_names or {})
    spoken = [name for name, each in names.items() if each == fix and name.isascii() == (crew.language == "en")]
    return say_fix({"value": fix, "name": next(iter(spoken), None)}, crew.language)


def position(crew: Crew) -> Words | None:
    here, fixes = crew.position, crew.chart.fixes
    if here is None or not fixes:
        return None
    fix = min(fixes, key=lambda name: distance_nm(here, fixes[name]))
    side = get_args(Compass)[round(bearing_deg(fixes[fix], here) / 45) % 8]
    miles = quantity(round(distance_nm(here, fixes[fix])), crew.language)
    return crew.says("bearing", miles, fix_words(fix, crew), say_compass({"value": side}, crew.language))


def field_nm(crew: Crew) -> float | None:
    here = crew.position
    return min((distance_nm(here, each.threshold) for each in crew.chart.runways.values() if here), default=None)


def _to_go(fix: str | None, crew: Crew) -> tuple[float, Words] | None:
    """The miles to a fix, and its name. With none named: to the field, or else the next fix."""
    here, fixes = crew.position, crew.chart.fixes
    if fix is None and (miles := field_nm(crew)) is not None:
        return miles, crew.says("field")
    fix = fix or next(iter(crew.aircraft.route or ()), "")
    place: Position | None = fixes.get(fix)
    return (distance_nm(here, place), fix_words(fix, crew)) if here and place else None


def distance(fix: str | None, crew: Crew) -> Words | None:
    to_go = _to_go(fix, crew)
    return crew.says("distance", quantity(round(to_go[0]), crew.language), to_go[1]) if to_go else None


def estimate(fix: str | None, crew: Crew) -> Words | None:
    to_go, speed_kt = _to_go(fix, crew), crew.aircraft.groundspeed_kt
    if to_go is None or not speed_kt or crew.on_ground or speed_kt < 1:
        return None
    minutes = 60 * to_go[0] / speed_kt
    hour, minute = divmod(round(crew.memory.now_s / 60 + minutes) % 1440, 60)
    return crew.says("estimate", to_go[1], crew.figure(100 * hour + minute, 4), counted(max(1, minutes), crew))


def on_centreline(crew: Crew, within_nm: float = 30) -> bool:
    here, track_deg, runways = crew.position, crew.aircraft.track_deg, crew.chart.runways
    approach = crew.flight.in_force("approach") or crew.flight.in_force("landing")
    if track_deg is None:
        return False
    name = str(approach.value) if approach and approach.value else None
    if runways and here:
        cleared = [runway for each, runway in runways.items() if name in (None, each)]
        return any(runway.established(here, track_deg) and runway.final(here)[0] <= within_nm for runway in cleared)
    # With no chart, the runway's number is all there is to go by.
    return bool(name and name[:2].isdigit() and abs(turn_to(track_deg, 10 * int(name[:2]))) < 12)


def nearest_traffic(crew: Crew) -> tuple[float, float] | None:
    """How many miles away the nearest aircraft within 3,000 ft is, and how many feet above."""
    here, own_ft = crew.position, crew.aircraft.altitude_ft
    if here is None or own_ft is None:
        return None
    near = (
        (distance_nm(here, (other.lat, other.lon)), other.altitude_ft - own_ft)
        for other in crew.memory.traffic or ()
        if other.altitude_ft is not None and abs(other.altitude_ft - own_ft) <= 3000
        if other.lat is not None and other.lon is not None and other.callsign != crew.callsign
    )
    return min(near, default=None)

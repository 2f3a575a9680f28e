"""Answers to the controller's questions. What the simulator has not reported is never made up."""

from agent.phraseology.numbers import count, speak, spell
from agent.phraseology.phrases import say, say_value
from agent.phraseology.words import Language, Words, join
from agent.pilot.memory import Flight
from agent.pilot.wording import altitude, figure, phrase
from bridge.aviation.chart import Chart
from bridge.aviation.commands import Command
from bridge.aviation.geometry import distance_nm
from bridge.aviation.levels import Terms
from bridge.aviation.separation import LEVEL_FPM


def answer_to(question: str, flight: Flight, chart: Chart | None, language: Language) -> Words:
    match question:
        case "level":
            words = vertical_state(flight, chart, language)
        case "heading":
            words = _heading(flight, chart, language)
        case "speed":
            words = _speed(flight, language)
        case "squawk":
            squawk = flight.in_force("squawk")
            words = phrase("squawking", language, spell(str(squawk.value), language)) if squawk else None
        case "position":
            words = _position(flight, chart, language)
        case "radio":
            words = phrase("radio", language)
        case _:
            return phrase("no other", language)
    return words or phrase(f"no {question}", language)


def cleared_level(flight: Flight) -> Command | None:
    level = flight.in_force("level")
    return level if level and level.feet is not None else None


def usual_terms(flight: Flight, chart: Chart | None, language: Language) -> Terms:
    """Those of the aircraft's last level. Chinese airspace is metric in English too."""
    level = cleared_level(flight)
    return Terms.of(level) if level else Terms(metric="zh" in (language, chart and chart.language))


def vertical_state(flight: Flight, chart: Chart | None, language: Language) -> Words | None:
    """ "Maintaining FL120", or "passing FL134, descending to FL120"."""
    level, now_ft = cleared_level(flight), flight.aircraft.altitude_ft
    target = say_value(level, language) if level else Words("", "")
    if now_ft is None:
        return phrase("cleared level", language, target) if level else None
    now = altitude(now_ft, language, usual_terms(flight, chart, language))
    to_go = level.feet - now_ft if level and level.feet is not None and not level.when else None
    rate_fpm = flight.aircraft.vertical_rate_fpm or 0
    moving = abs(rate_fpm) > LEVEL_FPM
    # On the glide path it has left its last cleared level for good.
    if to_go is None or (moving and rate_fpm < 0 < to_go and flight.in_force("approach")):
        return phrase("passing" if moving else "maintaining", language, now)
    if abs(to_go) <= 100:
        return phrase("maintaining", language, target)
    going = phrase("climbing" if to_go > 0 else "descending", language, target)
    return join([phrase("passing", language, now), going], language)


def _heading(flight: Flight, chart: Chart | None, language: Language) -> Words | None:
    aircraft, lateral = flight.aircraft, flight.in_force("lateral")
    if aircraft.heading_deg is not None:
        return phrase("heading", language, figure(round(aircraft.heading_deg) % 360 or 360, language, 3))
    if lateral and lateral.action == "heading" and not lateral.when:
        return phrase("assigned", language, say(Command(action="heading", value=lateral.value), language))
    if aircraft.track_deg is None:
        return None
    magnetic = aircraft.track_deg - (chart.variation_deg if chart else 0)
    return phrase("track", language, figure(round(magnetic) % 360 or 360, language, 3))


def _speed(flight: Flight, language: Language) -> Words | None:
    aircraft, speed = flight.aircraft, flight.in_force("speed")
    if aircraft.airspeed_kt is not None:
        return phrase("speed", language, figure(abs(aircraft.airspeed_kt), language))
    parts = []
    if speed and speed.action == "speed":
        plain = Command(action="speed", value=speed.value, unit=speed.unit, bound=speed.bound)
        parts.append(phrase("assigned", language, say(plain, language)))
    if aircraft.groundspeed_kt is not None:
        parts.append(phrase("ground speed", language, figure(abs(aircraft.groundspeed_kt), language)))
    return join(parts, language) if parts else None


def _position(flight: Flight, chart: Chart | None, language: Language) -> Words | None:
    lat, lon = flight.aircraft.lat, flight.aircraft.lon
    if lat is None or lon is None or not chart or not chart.fixes:
        return None
    miles, fix = min((distance_nm((lat, lon), place), name) for name, place in chart.fixes.items())
    distance = phrase("miles", language, count(round(miles), language))
    origin = phrase("from", language, speak(fix, language))
    if language == "zh":
        return Words(*(f"{place} {length}" for place, length in zip(origin, distance, strict=True)))
    return Words(*(f"{length} {place}" for length, place in zip(distance, origin, strict=True)))

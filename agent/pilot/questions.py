"""Answers to the controller's questions."""

from collections.abc import Callable

from agent.phraseology.numbers import speak, spell
from agent.phraseology.phrases import say, say_value
from agent.phraseology.words import Words, join
from agent.pilot import facts, instruments, judgement
from agent.pilot.crew import Crew
from agent.pilot.wording import WORDINGS
from bridge.aviation.clearances import tuned
from bridge.aviation.commands import Command
from bridge.aviation.geometry import turn_to
from bridge.aviation.levels import METRIC_FEET, nearest_metric
from bridge.aviation.performance import size_of

VISIBLE_NM = 12
TRAFFIC_VISIBLE_NM = 6
_MEASURED: dict[str, Callable[[Crew], Words | None]] = {
    "level": instruments.level,
    "cleared_level": instruments.cleared_level,
    "heading": instruments.heading,
    "speed": instruments.speed,
    "mach": instruments.mach,
    "rate": instruments.rate,
    "position": instruments.position,
    "wind": instruments.wind,
}
_TOPIC_OF = {"information": "atis", "contact": "frequency", "qfe": "qnh", "vertical_rate": "rate"}


def answer_to(question: Command, crew: Crew) -> Words | None:
    """None for a question that was not understood well enough to answer."""
    topic, about = str(question.value), question.about
    if about and topic in ("confirm", "atis"):
        return _confirm(about, crew)
    match topic:
        case "able":
            reason = about and judgement.refusal(about, crew)
            return join([crew.says("not_able"), reason], crew.language) if reason else crew.says("able")
        case "want":
            wanted = crew.flight.emergency or (about and not judgement.refusal(about, crew))
            return crew.says("needed" if wanted else "not_needed")
        case "distance" | "estimate":
            measure = instruments.distance if topic == "distance" else instruments.estimate
            return measure(question.fix, crew) or _unknown(topic, crew)
    return _on(topic, crew)


def _unknown(topic: str, crew: Crew) -> Words:
    return crew.says("unknown", crew.says(f"unknown.{topic}"))


def _on(topic: str, crew: Crew) -> Words | None:
    if topic in _MEASURED:
        return _MEASURED[topic](crew) or _unknown(topic, crew)
    return _fact(topic, crew) or _outlook(topic, crew) or (crew.says(topic) if topic in _SET_ANSWERS else None)


_SET_ANSWERS = frozenset({
    "radio", "ready", "braking", "ride", "equipment", "normal", "nature", "engine", "intentions", "assistance",
    "dangerous_goods", "injuries", "patient", "dumping", "overweight", "reason",
})  # fmt: skip


def _setting(channel: str, crew: Crew) -> Command | None:
    """The pressure or the ATIS letter that it has: as it was told, or else as the chart has it."""
    published = crew.chart.qnh if channel == "qnh" else crew.chart.atis
    if isinstance(published, float) and published > 100:
        published = round(published)
    return crew.latest(channel) or (Command(action=channel, value=published) if published else None)


def _fact(topic: str, crew: Crew) -> Words | None:
    language = crew.language
    match topic:
        case "squawk":
            return crew.says("squawking", say_value(Command(action="squawk", value=facts.squawk(crew)), language))
        case "qnh" | "atis":
            setting = _setting("qnh" if topic == "qnh" else "information", crew)
            return say(setting, language) if setting else crew.says(f"no_{topic}")
        case "frequency":
            tuned_to = crew.flight.frequency or crew.chart.frequency
            return crew.says(topic, speak(tuned_to, language)) if tuned_to else _unknown(topic, crew)
        case "requested_level":
            feet, terms = facts.requested_level_ft(crew), crew.terms
            return crew.says(topic, crew.altitude(METRIC_FEET[nearest_metric(feet)] if terms.metric else feet))
        case "stand":
            return crew.says(topic, speak(facts.stand(crew), language))
        case "type":
            return crew.says(topic, spell(facts.aircraft_type(crew), language))
        case "origin" | "destination" | "alternate":
            return crew.says(topic, facts.airport(topic, crew))
        case "persons":
            return crew.says(topic, instruments.counted(facts.persons(crew), crew))
        case "holding_time" if minutes := facts.holding_min(crew):
            return crew.says(topic, instruments.counted(minutes, crew))
        case "endurance" | "holding_time":
            minutes_left = instruments.counted(facts.endurance_min(crew), crew)
            return crew.says(topic if topic == "endurance" else "cannot_hold", minutes_left)
        case "delay":
            minutes = facts.delay_min(crew)
            return crew.says(topic, instruments.counted(minutes, crew)) if minutes else crew.says("report.ready")
        case "ready" if crew.flight.situation == "delay" and not facts.delay_min(crew):
            crew.flight.befall(None, crew.memory.time)
    return None


def _outlook(topic: str, crew: Crew) -> Words | None:
    """What depends on where the aircraft is and what has befallen it."""
    flight, field_nm = crew.flight, instruments.field_nm(crew)
    height_ft = (crew.aircraft.altitude_ft or 0) - (crew.ground_ft or 0)
    trouble = flight.emergency if f"{flight.emergency}.nature" in WORDINGS else None
    match topic:
        case "callsign":
            return flight.request.words if flight.request else Words("", "")
        case "in_sight":
            return crew.says(topic if height_ft < 8000 and (field_nm or 0) <= VISIBLE_NM else "not_in_sight")
        case "traffic_in_sight":
            nearest = instruments.nearest_traffic(crew)
            return crew.says(topic if nearest and nearest[0] <= TRAFFIC_VISIBLE_NM else "no_traffic_in_sight")
        case "established":
            return crew.says(topic if instruments.on_centreline(crew) else "not_established")
        case "gear":
            return crew.says(topic if height_ft < 5000 or crew.on_ground else "gear_up")
        case "normal" if trouble:
            return join([crew.says("negative"), crew.says("nature")], crew.language)
        case "reason" if trouble:
            return crew.says("nature")
        case "reason" if (cause := f"{flight.situation}.{flight.cause}") in WORDINGS:
            return crew.says(cause)
        case "dumping" | "overweight" if trouble and size_of(crew.aircraft.type).wake in ("heavy", "super"):
            return crew.says(f"heavy.{topic}" if facts.endurance_min(crew) > 180 else topic)
    return None


def _confirm(about: Command, crew: Crew) -> Words | None:
    """Yes or no, and then how things are."""
    held = crew.latest(about.channel)
    if about.action == "information" and not _setting("information", crew):
        return join([crew.says("affirm"), say(about, crew.language)], crew.language)
    topic = "mach" if about.unit == "mach" else _TOPIC_OF.get(about.action, about.action)
    state = _on(topic, crew) or (say(held, crew.language) if held else Words("", ""))
    return join([crew.says("affirm" if _is_so(about, held, crew) else "negative"), state], crew.language)


def _is_so(about: Command, held: Command | None, crew: Crew) -> bool:
    aircraft = crew.aircraft
    if (
        held
        and held.action == about.action
        and (about.value is None or (about.value, about.unit) == (held.value, held.unit))
    ):
        return True
    match about.action:
        case "level" if aircraft.altitude_ft is not None:
            return abs((about.feet or 0) - aircraft.altitude_ft) <= 2 * instruments.AT_LEVEL_FT
        case "heading" if (degrees := instruments.heading_deg(crew)) is not None:
            return abs(turn_to(degrees, about.number)) <= 3
        case "speed" if about.unit == "mach":
            return abs((instruments.mach_number(crew) or 0) - about.number) < 0.006
        case "speed" if about.unit == "kt":
            return abs((aircraft.airspeed_kt or 0) - about.number) <= 5
        case "squawk":
            return about.value == facts.squawk(crew)
        case "contact":
            return tuned(about.value) == crew.flight.frequency
        case "qnh" | "information":
            setting = _setting(about.action, crew)
            return setting is not None and setting.value == about.value
        case "direct":
            return held is None and about.value == next(iter(aircraft.route or ()), None)
    return False

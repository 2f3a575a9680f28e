"""Changes of frequency: whom to call, staying after all, and coming back when nobody answers."""

from agent.phraseology.numbers import speak
from agent.pilot.crew import Crew
from agent.pilot.speech import Speech
from bridge.aviation.chart import Role, Station
from bridge.aviation.clearances import tuned
from bridge.aviation.commands import Command

UNANSWERED_S = (25, 40)
_CALLED: dict[Role, tuple[str, ...]] = {
    "delivery": ("delivery", "clearance", "放行"),
    "ground": ("ground", "地面"),
    "tower": ("tower", "塔台"),
    "departure": ("departure", "离场"),
    "approach": ("approach", "arrival", "director", "radar", "进近"),
    "centre": ("centre", "center", "control", "区域", "区调"),
}


def _station(name: str, crew: Crew) -> Station | None:
    """The chart's one station of that name, or else of that role."""
    said, stations = name.casefold(), crew.chart.stations
    roles = [role for role, words in _CALLED.items() if said.endswith(words)]
    fitting = [each for each in stations if each.name.casefold().endswith(said)]
    fitting = fitting or [each for each in stations if each.role in roles]
    return fitting[0] if len(fitting) == 1 else None


def with_frequency(command: Command, crew: Crew) -> Command | None:
    """A hand-off with the chart's frequency, where it had none. None if the crew must ask for it."""
    if command.action != "contact" or command.value is not None or not crew.chart.stations:
        return command
    station, filed = _station(command.station or "", crew), crew.flight.in_force("departure_frequency")
    if filed and (command.station or "").casefold().endswith(_CALLED["departure"]):
        return command.changed(value=filed.value)
    return command.changed(value=station.frequency) if station and is_channel(station.frequency) else None


def is_channel(frequency: str | None) -> bool:
    return bool(frequency and frequency.replace(".", "", 1).isdigit())


def staying(command: Command, crew: Crew) -> list[Command]:
    """After a hand-off, "remain this frequency" must also bring the aircraft back."""
    flight, sent = crew.flight, crew.flight.in_force("contact")
    recent = any(undo.channel == "contact" for undo in flight.undo) and sent and sent.action == "contact"
    if command.action != "remain" or not recent or not is_channel(flight.left) or flight.called_since_handoff:
        return [command]
    return [command, Command(action="contact", value=flight.left)]


def nobody_there(crew: Crew) -> bool:
    """Whether it has been sent to a frequency that it misheard, or that no station of the chart has."""
    flight, chart = crew.flight, crew.chart
    if not is_channel(flight.left) or not is_channel(flight.frequency) or flight.frequency == flight.left:
        return False
    if "contact" in flight.mistaken_on("wrong_digit"):
        return True
    manned = {tuned(station.frequency) for station in chart.stations}
    return bool(manned) and None not in manned and flight.frequency not in manned | {tuned(chart.frequency)}


def back_again(crew: Crew) -> Speech:
    words = crew.says("no_contact", speak(crew.flight.frequency or "", crew.language))
    return Speech("check_in", [words], [Command(action="contact", value=crew.flight.left)])

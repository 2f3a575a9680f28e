"""The clearances that one aircraft is flying, and where they have changed in ways that its pilot cannot know."""

from collections.abc import Iterable
from typing import NamedTuple

from bridge.aviation.actions import ACTIONS
from bridge.aviation.clearances import OVER_WHEN_COMPLETE, supersedes
from bridge.aviation.commands import Command
from bridge.aviation.levels import Terms, level_at
from bridge.aviation.traits import Channel
from bridge.flying.arrival import Arrival
from bridge.flying.autopilot import Autopilot
from bridge.flying.events import Axis, Cleared, Event, Refused, SlowedForLimit, StoppedShort, Strayed
from bridge.flying.steering import VECTORS, Steering

Said = list[Command]
AXES: dict[Axis, list[Channel]] = {"heading": ["lateral", "offset"], "level": ["level", "rate"], "speed": ["speed"]}
# On the others a pilot needs no simulator, and may have dropped a clearance without a word to it.
_TOLD = {traits.channel or action for action, traits in ACTIONS.items() if traits.flown == "yes"}


class _Held(NamedTuple):
    command: Command
    said: Said  # the reply that it came in


class InForce:
    def __init__(self, autopilot: Autopilot) -> None:
        self._autopilot, self._nav = autopilot, autopilot.nav
        self._held: dict[Channel, _Held] = {}
        self._changed: set[Channel] = set()
        self._level_ft: float | None = None  # that the pilot knows it to be going to
        self._manoeuvre = autopilot.manoeuvre  # at the last update
        self._before_orbit: _Held | None = None

    def command(self, channel: Channel) -> Command | None:
        return self._held[channel].command if channel in self._held else None

    def action(self, channel: Channel) -> str | None:
        return self._held[channel].command.action if channel in self._held else None

    def begin(self, command: Command, said: Said, *, unasked: bool) -> None:
        """`unasked`: not as the direct result of a reply."""
        channel, before, level_ft = command.channel, self._held, self._autopilot.vertical.level_ft
        if command.action == "go_around" or (command.when and command.when.event == "transition"):
            return
        if command.action == "cross" and self.action(channel) == "level":
            self._changed.add(channel)
            if self._level_ft == level_ft != command.feet:  # only a restriction on the way to its level
                return
        if command.action == "orbit" and self.action(channel) != "orbit":
            self._before_orbit = before.get(channel)
        self._held = {name: old for name, old in before.items() if old.said is said or not supersedes(command, old[0])}
        self._held[channel] = _Held(command.changed(when=None) if command.when else command, said)
        if channel == "level":
            self._level_ft = command.feet if command.action in ("level", "cross") else level_ft
        if unasked:
            self._changed |= {channel, *(before.keys() - self._held.keys())}

    def await_condition(self, command: Command) -> None:
        """What it will end on other channels goes on until then."""
        ended = (name for name, held in self._held.items() if supersedes(command, held.command))
        self._changed.update(name for name in ended if name != command.channel)

    def complete(self, command: Command) -> None:
        if command.action in OVER_WHEN_COMPLETE and self.action(command.channel) == command.action:
            self._drop(command.channel)
            if command.action == "orbit" and self._before_orbit:
                self._held[command.channel] = self._before_orbit

    def go_around(self) -> None:
        """Away from the final it may keep its heading or routing."""
        going = Command(action="go_around")
        kept = AXES["heading"] if self._autopilot.manoeuvre is self._manoeuvre else ()
        self._drop(*(name for name, held in self._held.items() if name not in kept and supersedes(going, held.command)))
        self._held[going.channel] = _Held(going, [])
        self._changed.update((going.channel, *going.traits.ends))
        self._level_ft = None

    def hold_level(self, level_ft: float) -> None:
        """One that no reply has given."""
        chart = self._nav.chart
        level = level_at(level_ft, Terms.local(chart.transition_level_ft, metric=chart.language == "zh"))
        self._held["level"], self._level_ft = _Held(level, []), level_ft
        self._changed.add("level")

    def tell_all(self) -> None:
        """For a pilot who has forgotten."""
        self.tell(self._held)

    def tell(self, channels: Iterable[Channel]) -> None:
        self._changed.update(channels)

    def _drop(self, *channels: Channel) -> None:
        self._changed.update(name for name in channels if self._held.pop(name, None))

    def note(self, event: Event) -> None:
        match event:
            case Refused(_, command):
                self._changed.update((command.channel, *command.traits.cancels, *command.traits.completes))
            case Strayed(_, axis):
                self._drop(*AXES[axis])
            case StoppedShort(_, altitude_ft):
                self.hold_level(altitude_ft)
                self._level_ft = None
            case SlowedForLimit():
                self._drop("speed")

    def see(self, arrival: Arrival, steering: Steering, *, on_ground: bool) -> None:
        """Let go of what the autopilot has left, as it does on an approach or a procedure."""
        autopilot, vertical, lateral = self._autopilot, self._autopilot.vertical, self.action("lateral")
        approaching, self._manoeuvre = autopilot.runway is not None, autopilot.manoeuvre
        descending = approaching and autopilot.may_descend and vertical.level_ft != self._level_ft
        if autopilot.gliding or vertical.landing or descending:
            self._drop("level", "rate")
            self._level_ft = None
        elif vertical.level_ft is not None and vertical.level_ft != self._level_ft and not on_ground:
            self.hold_level(vertical.level_ft)
        if approaching and not autopilot.may_descend and self.action("approach") == "approach":
            self.begin(Command(action="intercept", value=self._held["approach"].command.value), [], unasked=True)
        left = {
            "rate": vertical.rate is None and self.action("rate") != "resume_rate",
            "level_limit": vertical.limit is None,
            "offset": not self._nav.offset_nm and self.action("offset") != "cancel_offset",
            "lateral": autopilot.on_localizer
            or (lateral != "orbit" and (lateral in VECTORS) != steering.vectored)
            or (lateral == "direct" and approaching and not (steering.direct or self._nav.on_route))
            or (lateral in ("hold", "hold_here") and approaching),
            "landing": arrival.landing is None,
        }
        if on_ground or not (approaching or arrival.circuit or lateral == "orbit"):
            left["approach"] = self.action("approach") in ("approach", "intercept")
        self._drop(*(name for name, gone in left.items() if gone))

    def news(self, waiting: Iterable[tuple[Command, Said]]) -> Cleared | None:
        """What it holds where that has changed, then what later replies have left `waiting` there."""
        if not self._changed:
            return None
        channels, self._changed = sorted(self._changed & _TOLD), set()
        held = {name: self._held[name] for name in channels if name in self._held}
        coming: dict[Channel, Command] = {}
        for command, said in waiting:
            if command.channel in channels and (command.channel not in held or held[command.channel].said is not said):
                coming.setdefault(command.channel, command)
        commands = [each.command for each in held.values()] + list(coming.values())
        return Cleared(self._nav.state.callsign, tuple(commands), tuple(channels)) if channels else None

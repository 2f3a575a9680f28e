"""BlueSky inside this process, detached from its network: it opens no port and has no child."""

import contextlib
import io
import time
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from bridge.aviation.chart import Runway
from bridge.aviation.units import FEET_PER_METRE
from bridge.bluesky.coefficients import coefficients_path, use_kept_coefficients
from bridge.bluesky.columns import COLUMNS, states
from bridge.bluesky.scenario import CREATES, Scenario
from bridge.bluesky.stack import stack_commands
from bridge.bluesky.workdir import install_plugin, own_workdir
from bridge.errors import PilotseatError
from bridge.files.output import write_over
from bridge.flying.orders import Order
from bridge.flying.simulator import Update
from bridge.messages.controls import Pace

STEP_S = 1.0
IDLE_S = 0.05
_SETTINGS = f"""
simdt = {STEP_S}
enabled_plugins = ['area', 'pilotseat']
"""
_SENDER = b"pilot"  # with no sender, BlueSky passes an unknown command on in silence


@cache
def _bluesky() -> Any:
    """BlueSky is a set of singletons, so a process starts it once."""
    try:
        import bluesky
    except ImportError:
        raise PilotseatError("BlueSky is not installed; install the extra: pip install '.[bluesky]'") from None
    workdir = own_workdir()
    workdir.mkdir(parents=True, exist_ok=True, mode=0o700)
    started = workdir / "started"
    with contextlib.ExitStack() as lock, contextlib.redirect_stdout(io.StringIO()):
        lock.enter_context(FileLock(workdir / "starting.lock"))
        install_plugin(workdir)
        defaults = bluesky.resource("default.cfg").read_text(encoding="utf-8")
        write_over(workdir / "settings.cfg", (defaults + _SETTINGS).encode())
        if all(map(Path.exists, (started, workdir / "cache" / "navdata.p", coefficients_path(workdir)))):
            lock.close()  # with no cache to build, a class's many can start side by side
        else:  # a first start that was cut short leaves half a cache
            started.unlink(missing_ok=True)
            (workdir / "cache" / "navdata.p").unlink(missing_ok=True)
        use_kept_coefficients(workdir)
        bluesky.init(mode="sim", detached=True, workdir=workdir)
        started.touch()
    return bluesky


class Embedded:
    name = "BlueSky"
    attached = False

    def __init__(self) -> None:
        self._bs = _bluesky()
        self._bs.net.send = self._hear
        self._pace = Pace(paused=True)  # until the exercise is loaded
        self._due = 0.0  # the next step, on the wall clock
        self._refusals: list[str] = []
        self._own_fixes = len(self._bs.navdb.wpid)
        self._charted: set[str] = set()
        self._restarted = False
        self._scenario: Scenario | None = None
        self._complaints: list[str] | None = None  # about a scenario that has had no aircraft yet

    def carry_out(self, orders: list[Order]) -> None:
        self.stack(stack_commands(orders))

    def stack(self, lines: list[str]) -> None:
        # One at a time, because a reset throws away the rest of the stack.
        for line in lines:
            self._bs.stack.stack(line, sender_id=_SENDER)
            self._bs.stack.simstack.process()

    def load(self, scenario: Path) -> None:
        """Not by BlueSky's IC, which writes a file beside the scenario."""
        copied = self._scenario = Scenario(scenario)
        with contextlib.redirect_stdout(io.StringIO()):
            timed = self._bs.stack.simstack.readscn(copied.copy)
        self._bs.sim.reset()
        self._bs.settings.scenario_path = str(scenario.parent)  # for a file whose name is made as it runs
        self._bs.stack.set_scendata([at for at, _ in timed], [command for _, command in timed])
        self._refusals += copied.notices
        self._complaints = []

    def set_pace(self, pace: Pace) -> None:
        self._pace, self._due = pace, time.monotonic()

    def wait_s(self) -> float:
        return min(max(self._due - time.monotonic(), 0), IDLE_S)

    def poll(self) -> Update | None:
        now = time.monotonic()
        if now < self._due:
            return None
        if self._pace.holds(self._bs.sim.simt):
            self._due = now + IDLE_S
            self._bs.stack.simstack.process()  # a scenario's first aircraft show while it is paused
            return self.update()
        # After a stall, carry on from now rather than race to catch up.
        self._due = max(self._due + STEP_S / self._pace.pace, now - IDLE_S)
        return self.step()

    def step(self) -> Update:
        """Fly one second, whatever step and pace a scenario has asked for."""
        sim = self._bs.sim
        start = sim.simt
        while start <= sim.simt < start + STEP_S - 1e-6:
            sim.state = self._bs.OP
            sim.step()
        return self.update()

    def update(self) -> Update:
        traf, now = self._bs.traf, float(self._bs.sim.simt)
        plain = states({name: getattr(traf, name).tolist() for name in COLUMNS}, traf.id)
        aircraft = [
            state._replace(type=kind, heading_deg=heading, route=tuple(route.wpname[max(route.iactwp, 0) :]))
            for state, kind, heading, route in zip(plain, traf.type, traf.hdg.tolist(), traf.ap.route, strict=True)
        ]
        update = Update(now, aircraft, restarted=self._restarted, refusals=self._refusals)
        self._restarted, self._refusals = False, []
        if update.restarted:
            self._charted.clear()
        self._chart(update)
        self._check_empty(update)
        return update

    def _check_empty(self, update: Update) -> None:
        """A scenario that BlueSky has refused so much of that it will never have an aircraft is not left to run."""
        if update.aircraft or self._complaints is None or self._scenario is None:
            self._complaints = None
            return
        self._complaints += [text for text in update.refusals if text not in self._scenario.notices]
        if self._complaints and not any(map(CREATES.search, self._bs.stack.get_scendata()[1])):
            causes = "; ".join(" ".join(text.partition("Usage:")[0].split()) for text in self._complaints[:3])
            raise PilotseatError(f"{self._scenario.path} makes no aircraft, as BlueSky refused: {causes}")

    def _chart(self, update: Update) -> None:
        """Add the points that a scenario defines or routes through, and the runways of its destinations."""
        navdb, autopilot = self._bs.navdb, self._bs.traf.ap
        places = [(navdb.wpid[self._own_fixes :], navdb.wplat[self._own_fixes :], navdb.wplon[self._own_fixes :])]
        places += [(route.wpname, route.wplat, route.wplon) for route in autopilot.route]
        # A point that is given by its position is named after the aircraft.
        for callsign, (names, lats, lons) in zip([" ", *self._bs.traf.id], places, strict=True):
            for name, lat, lon in zip(names, lats, lons, strict=True):
                if name not in self._charted and name.isalnum() and not name.startswith(callsign):
                    self._charted.add(name)
                    update.fixes[name] = float(lat), float(lon)
        for airport in {name.partition("/")[0] for name in autopilot.dest} & navdb.rwythresholds.keys():
            if f"{airport}/" not in self._charted:
                self._charted.add(f"{airport}/")
                feet = round(float(navdb.aptelev[navdb.getaptidx(airport)]) * FEET_PER_METRE)
                for name, (lat, lon, course) in navdb.rwythresholds[airport].items():
                    update.runways[name] = Runway(lat=lat, lon=lon, course_deg=course % 360, elevation_ft=feet)

    def _hear(self, topic: str | bytes, data: Any = "", to_group: bytes = b"") -> None:
        """In place of BlueSky's network, which is where it sends its complaints."""
        if topic == "ECHO" and data["flags"]:
            self._refusals.append(str(data["text"]))
        self._restarted |= topic == b"RESET"

"""A recording's runs: each is one exercise, flown once on one chart."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from bridge.errors import PilotseatError
from bridge.recording.reader import Event, Recording

CLOCK_BACK_S = 1.0  # a simulator whose clock goes further back has started again
SETTLING_S = 5.0  # a chart that comes this soon after the first picture is that run's own
LISTED = 50
_ACTIVITY = ("traffic", "instruction", "call")


@dataclass
class Run:
    number: int  # from 1, among the runs of its exercise
    exercise: str
    first_n: int  # its events are the exercise's from this one to `last_n`
    last_n: int
    start_s: float  # on the exercise's own clock
    end_s: float
    began_wall: float
    chart: str = ""  # its title
    instructions: int = 0

    def __str__(self) -> str:
        began, minutes = datetime.fromtimestamp(self.began_wall), (self.end_s - self.start_s) / 60
        facts = (self.exercise, self.chart, f"{minutes:.0f} min", f"{self.instructions} instructions")
        return f"run {self.number}: {began:%Y-%m-%d %H:%M}, {', '.join(filter(None, facts))}"

    def events(self, recording: Recording, topics: Collection[str] | None = None, after: int = 0) -> Iterator[Event]:
        """Its events on a clock that starts with it, led by all that it depends on, which is given a time below 0."""
        for event in recording.events(self.exercise, topics, after=after, with_starts=topics is None):
            if event.n > self.last_n:
                return
            yield event._replace(elapsed_s=max(event.elapsed_s - self.start_s, 0) if event.n >= self.first_n else -1)


def runs_of(recording: Recording, exercise: str | None = None) -> list[Run]:
    runs: list[Run] = []
    going: dict[str, Run] = {}
    counts: Counter[str] = Counter()
    ended_n: dict[str, int] = {}
    charts: dict[str, tuple[str, str]] = {}  # the name and the title
    clocks: dict[str, float] = {}
    resets_recorded = False  # format 1 did not record one when a simulator's clock went back
    for n, wall, name, elapsed_s, topic in recording.outline(exercise):
        run, ends = going.get(name), topic in ("reset", "expire")
        if topic == "start":
            resets_recorded = "format" in recording.event(n).fields
        elif topic == "traffic" and not resets_recorded:
            time: float = recording.event(n).fields["time"]
            ends, clocks[name] = time < clocks.get(name, time) - CLOCK_BACK_S, time
        elif topic == "status" and (chart := recording.event(n).fields.get("chart")):
            under_way = run and (run.instructions or elapsed_s - run.start_s > SETTLING_S)
            ends = bool(under_way) and name in charts and charts[name][0] != chart["name"]
            charts[name] = chart["name"], chart.get("title") or chart["name"]
        if topic == "expire":
            charts.pop(name, None)
        if topic in ("reset", "expire"):
            clocks.pop(name, None)
        if ends:
            ended_n[name], run = n - 1, None
            going.pop(name, None)
        if run is None and topic in _ACTIVITY:
            first_n = ended_n.get(name, 0) + 1
            counts[name] += 1
            runs.append(run := going.setdefault(name, Run(counts[name], name, first_n, n, elapsed_s, elapsed_s, wall)))
        if run:
            run.last_n, run.end_s, run.chart = n, elapsed_s, charts.get(name, ("", ""))[1]
            run.instructions += topic == "instruction"
    return runs


def choose_run(recording: Recording, exercise: str | None = None, number: int | None = None) -> Run:
    """The only run that has that exercise and that number, either of which may be None."""
    name = exercise and recording.choose(exercise)
    runs = runs_of(recording, name)
    if len(chosen := [run for run in runs if number in (None, run.number)]) == 1:
        return chosen[0]
    where = f"{recording.path}{f', exercise {name!r},' if name else ''}"
    if not runs:
        raise PilotseatError(f"{where} holds no traffic or instruction yet")
    fault = f"holds {len(runs)} runs" if chosen else f"has no run {number}"
    raise PilotseatError(f"{where} {fault}; choose one with {options_for(runs)}\n{listing(runs)}")


def options_for(runs: list[Run]) -> str:
    """That choose one of them."""
    return "--exercise and --run" if len({run.exercise for run in runs}) > 1 else "--run"


def listing(runs: list[Run]) -> str:
    earlier = [f"{len(runs) - LISTED} earlier runs, which `pilotseat runs` lists"] * (len(runs) > LISTED)
    return "\n".join(f"  {line}" for line in [*earlier, *runs[-LISTED:]])

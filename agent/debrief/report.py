"""The report, as one HTML file with no scripts, and its transcript as CSV."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import jinja2

from agent.debrief import figures
from agent.debrief.exchanges import Exchange
from agent.debrief.kept import review_of
from agent.debrief.review import WHOLE, Spell
from agent.debrief.rubric import Rubric, rubric_of
from agent.debrief.words import Wording
from agent.phraseology.words import Language
from agent.replay.times import clock
from bridge.errors import PilotseatError
from bridge.files.output import write_new
from bridge.files.tables import table_bytes
from bridge.messages import Fields
from bridge.recording import Recording, Run, choose_run

CONSOLE = "http://127.0.0.1:8600"
LANES = 40
PROFILES = 48
SCENES = 8
COLUMNS = (
    *("time", "elapsed_s", "seq", "frequency", "callsign", "instruction", "reply", "kind", "departures"),
    *("standard_wording", "injected_error", "caught", "caught_after_s", "predicted_conflict", "airtime_s", "speaker"),
)


@dataclass(frozen=True)
class Options:
    """How a run is marked and presented."""

    rubric: Rubric | None = None
    trainee: str | None = None  # instead of the recorded name
    frequency: str | None = None  # the trainee's
    console: str = CONSOLE  # where its links open the replay; empty for the site that serves it

    def __post_init__(self) -> None:
        if self.console and urlsplit(self.console).scheme not in ("http", "https"):
            raise PilotseatError(f"--console is an address such as {CONSOLE}, not {self.console!r}")


class Debrief:
    def __init__(
        self,
        path: Path,
        exercise: str | None = None,
        language: Language | None = None,
        span_s: tuple[float, float] = WHOLE,
        run: Run | int | None = None,
        options: Options | None = None,
    ) -> None:
        self._path, self._options = path, options or Options()
        with Recording(path) as recording:
            chosen = run if isinstance(run, Run) else choose_run(recording, exercise, run)
            rubric = self._options.rubric or rubric_of(path)
            self.review = review = review_of(recording, chosen, span_s, rubric, self._options.frequency)
        if review.start_s > review.end_s:
            raise PilotseatError(f"--from {clock(review.start_s)} is after the end, {clock(review.end_s)}")
        review.trainee = self._options.trainee or review.trainee
        self._words = Wording(language or review.language, metric=review.metric)

    def html(self) -> str:
        return render("report.html", self._words, review=self.review, replay=self._replay, **self._views())

    def write(self, out: Path) -> tuple[Path, Path]:
        """The report and, beside it, the CSV."""
        if out == (table := out.with_suffix(".csv")):
            raise PilotseatError(
                f"--out names the HTML report, such as {out.with_suffix('.html')}; the CSV goes beside it"
            )
        write_new({out: self.html().encode(), table: table_bytes(table, COLUMNS, self._rows())})
        return out, table

    def moments(self) -> list[Fields]:
        """The findings and the instructor's notes, for the replay's timeline."""
        words = self._words
        found = [
            {"at": each.at_s, "kind": each.kind, "title": words[each.kind], "text": words.sentence(each)}
            | {"callsigns": each.callsigns, "excuse": each.excuse and words[f"excuse.{each.excuse}"]}
            | {"key": each.key, "waived": each.excuse == "waived"}
            for each in self.review.findings
        ]
        return found + [{"at": at_s, "note": note.model_dump()} for at_s, note in self.review.notes]

    def _replay(self, at_s: float, callsign: str | None) -> str:
        run = self.review.run
        place = {"recording": self._path.name, "exercise": run.exercise, "run": run.number, "at": f"{at_s:.2f}"}
        return f"{self._options.console.rstrip('/')}/replay?{urlencode(place | {'callsign': callsign or ''})}"

    def _rows(self) -> Iterator[tuple[object, ...]]:
        for each in self.review.exchanges:
            said = each.said
            yield (
                *(clock(each.elapsed_s), round(each.elapsed_s, 1), said["seq"], said["frequency"], said["callsign"]),
                *(each.instruction, said["text"], "call" if each.kind == "distress" else each.kind),
                self._words.departed(each.departures),
                *(each.standard, each.error, each.caught if each.error else None, each.caught_after_s),
                " ".join(conflict["other"] for conflict in each.conflicts),
                round(each.airtime_s, 1),
                "instructor" if each.by_instructor else "trainee" if each.heard else None,
            )

    def _transcript(self) -> list[tuple[float, Exchange | None, tuple[str, str] | None]]:
        """Transmissions, and between them what did not go out on the air."""
        review, words = self.review, self._words
        asides = [(at_s, ("notice", text[words.language])) for at_s, text in review.notices]
        for each in review.emergencies:
            named = f"{each.callsign}: {words[each.kind]}"
            asides.append((each.at_s, ("emergency", named)))
            if each.ended_s is not None and each.ended_s <= review.end_s:
                asides.append((each.ended_s, ("ended", named)))
        said = [(each.elapsed_s, each, None) for each in review.exchanges]
        return sorted([*((at_s, None, aside) for at_s, aside in asides), *said], key=lambda row: row[0])

    def _views(self) -> dict[str, Any]:
        review, exchanges = self.review, self.review.exchanges
        busiest = {name for name, _ in Counter(one.said["callsign"] for one in exchanges).most_common(LANES)}
        routes = figures.routes(review.tracks)
        outline = review.chart.get("sector", [])
        return {
            "instructions": review.instructions,
            "transcript": self._transcript(),
            "lanes": list(
                dict.fromkeys(name for one in exchanges if (name := one.said["callsign"]) in busiest and name)
            ),
            "routes": routes,
            "plan": figures.Plan([at for _, route in routes for at in route] + outline, 1000, 720, 40),
            "costs": review.costs,
            "profiles": figures.profiles(review, self._words.metric, PROFILES),
            "loads": figures.frequency_load(review),
            "labels": sorted({spell.label for spell in review.spells}),
            "scenes": _busiest_by_label(review.spells)[:SCENES],
        }


def _busiest_by_label(spells: list[Spell]) -> list[Spell]:
    """The busiest of each label in turn, so that a rare label is not crowded out."""
    ranks: Counter[str] = Counter()
    ranked = []
    for spell in sorted(spells, key=lambda spell: -spell.scene["aircraft_count"]):
        ranks[spell.label] += 1
        ranked.append((ranks[spell.label], spell.start_s, spell))
    return [spell for *_, spell in sorted(ranked, key=lambda entry: entry[:2])]


def debrief_html(
    path: Path,
    exercise: str | None = None,
    language: Language | None = None,
    run: int | None = None,
    options: Options | None = None,
) -> str:
    return Debrief(path, exercise, language, WHOLE, run, options).html()


def write_debrief(
    path: Path,
    out: Path,
    exercise: str | None = None,
    language: Language | None = None,
    span_s: tuple[float, float] = WHOLE,
    run: int | None = None,
    options: Options | None = None,
) -> tuple[Path, Path]:
    """Write the report and, beside it, the CSV."""
    return Debrief(path, exercise, language, span_s, run, options).write(out)


def render(template: str, words: Wording, **values: object) -> str:
    return "<!doctype html>" + _templates().get_template(template).render(values, t=words)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=clock, utc=_utc, percent="{:.0%}".format)
    environment.globals.update(Plan=figures.Plan, Scale=figures.Scale)
    return environment


def _utc(unix_s: float) -> str:
    return datetime.fromtimestamp(unix_s, UTC).strftime("%Y-%m-%d %H:%M UTC")

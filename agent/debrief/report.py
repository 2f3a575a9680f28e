"""The report, as one HTML file with no scripts, and its transcript as CSV."""

import math
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2

from agent.debrief import figures
from agent.debrief.review import Review
from agent.phraseology.words import Language
from agent.replay.times import clock
from bridge.errors import PilotseatError
from bridge.files.output import write_new
from bridge.files.settings import read_toml
from bridge.files.tables import table_bytes
from bridge.recording import Recording, choose_run

FOLDER = Path(__file__).parent
WHOLE = (0.0, math.inf)
LANES = 40
PROFILES = 48
SCENES = 8
HTML_START = "<!doctype html>"
COLUMNS = (
    *("time", "elapsed_s", "seq", "frequency", "callsign", "instruction", "reply", "kind", "departures"),
    *("standard_wording", "injected_error", "caught", "caught_after_s", "predicted_conflict", "airtime_s"),
)


def debrief_html(
    path: Path, exercise: str | None = None, language: Language | None = None, run: int | None = None
) -> str:
    with Recording(path) as recording:
        review = Review(recording, choose_run(recording, exercise, run), WHOLE)
    return _render(review, language or review.language)


def write_debrief(
    path: Path,
    out: Path,
    exercise: str | None = None,
    language: Language | None = None,
    span_s: tuple[float, float] = WHOLE,
    run: int | None = None,
) -> tuple[Path, Path]:
    """Write the report and, beside it, the CSV."""
    table = out.with_suffix(".csv")
    if out == table:
        raise PilotseatError(f"--out names the HTML report, such as {out.with_suffix('.html')}; the CSV goes beside it")
    with Recording(path) as recording:
        review = Review(recording, choose_run(recording, exercise, run), span_s)
    if review.start_s > review.end_s:
        raise PilotseatError(f"--from {clock(review.start_s)} is after the end, {clock(review.end_s)}")
    language = language or review.language
    rows = _rows(review, _wording(language))
    write_new({out: _render(review, language).encode(), table: table_bytes(table, COLUMNS, rows)})
    return out, table


def _wording(language: Language) -> dict[str, str]:
    both = read_toml(FOLDER / "wording.toml")
    return {key: forms[language == "zh"] for key, forms in both.items()}


def _rows(review: Review, wording: dict[str, str]) -> Iterator[tuple[object, ...]]:
    for each in review.exchanges:
        said = each.said
        yield (
            *(clock(each.elapsed_s), round(each.elapsed_s, 1), said["seq"], said["frequency"], said["callsign"]),
            *(each.instruction, said["text"], each.kind),
            "; ".join(wording[kind].format(words) for kind, words in each.departures),
            *(each.standard, each.error, each.caught if each.error else None, each.caught_after_s),
            " ".join(conflict["other"] for conflict in each.conflicts),
            round(each.airtime_s, 1),
        )


def _render(review: Review, language: Language) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=clock, utc=_utc, percent="{:.0%}".format)
    environment.globals.update(Plan=figures.Plan, Scale=figures.Scale, t=_wording(language), language=language)
    return HTML_START + environment.get_template("report.html").render(review=review, **_views(review))


def _views(review: Review) -> dict[str, Any]:
    exchanges = review.exchanges
    units = Counter(each["unit"] for one in exchanges for each in one.said["commands"] if each["action"] == "level")
    metric = units["m"] > units["ft"] if units else review.language == "zh"
    busiest = {name for name, _ in Counter(one.said["callsign"] for one in exchanges).most_common(LANES)}
    routes = figures.routes(review.tracks)
    outline = review.chart.get("sector", [])
    # The busiest spells of each label in turn, so that a rare label is not crowded out.
    ranks: Counter[str] = Counter()
    ranked = []
    for spell in sorted(review.spells, key=lambda spell: -spell.scene["aircraft_count"]):
        ranks[spell.label] += 1
        ranked.append((ranks[spell.label], spell.start_s, spell))
    shown = [spell for *_, spell in sorted(ranked, key=lambda entry: entry[:2])[:SCENES]]
    return {
        "instructions": [one for one in exchanges if "id" in one.said],
        "lanes": list(dict.fromkeys(name for one in exchanges if (name := one.said["callsign"]) and name in busiest)),
        "routes": routes,
        "plan": figures.Plan([at for _, route in routes for at in route] + outline, 1000, 720, 40),
        "metric": metric,
        "profiles": figures.profiles(review, metric, PROFILES),
        "loads": figures.frequency_load(review),
        "labels": sorted(ranks),
        "scenes": sorted(shown, key=lambda spell: spell.start_s),
    }


def _utc(unix_s: float) -> str:
    return datetime.fromtimestamp(unix_s, UTC).strftime("%Y-%m-%d %H:%M UTC")

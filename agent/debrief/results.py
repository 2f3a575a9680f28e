"""Every run of a recording in one table, as for a class."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote, urlencode

from agent.debrief.report import Debrief, Options, render
from agent.debrief.words import Wording
from agent.phraseology.words import Language
from bridge.errors import PilotseatError
from bridge.files.output import check_free, write_new
from bridge.files.tables import table_bytes
from bridge.recording import Recording, runs_of

MAX_RUNS = 200
TABLE = "results.html"


def file_stem(name: str) -> str:
    """A name that any file system takes."""
    return re.sub(r"\W+", "-", name).strip("-")[:60] or "run"


class Results:
    def __init__(self, path: Path, language: Language | None = None, options: Options | None = None) -> None:
        with Recording(path) as recording:
            runs = sorted(runs_of(recording), key=lambda run: (run.exercise, run.number))
        if not 0 < len(runs) <= MAX_RUNS:
            raise PilotseatError(f"{path} holds {len(runs)} runs; a table takes 1 to {MAX_RUNS}")
        self._path = path
        self._debriefs = [Debrief(path, language=language, run=run, options=options) for run in runs]
        self._reviews = [debrief.review for debrief in self._debriefs]
        self._rubric = self._reviews[0].rubric
        self._words = Wording(language or self._reviews[0].language)

    def html(self) -> str:
        """For the console, which serves each debrief."""

        def link(exercise: str, run: int) -> str:
            place = {"recording": self._path.name, "exercise": exercise, "run": run, "language": self._words.language}
            return f"/debrief?{urlencode(place)}"

        return self._html(link)

    def write(self, folder: Path) -> Path:
        """Each debrief with its transcript, and the table as HTML and CSV."""
        table, names = folder / TABLE, [_name(each.run.exercise, each.run.number) for each in self._reviews]
        check_free(table, *(folder / name for name in names))
        for debrief, name in zip(self._debriefs, names, strict=True):
            debrief.write(folder / name)
        sheet = table.with_suffix(".csv")
        page = self._html(lambda exercise, run: quote(_name(exercise, run)))
        write_new({table: page.encode(), sheet: table_bytes(sheet, self._columns(), self._rows())})
        return table

    def _html(self, link: Callable[[str, int], str]) -> str:
        return render("results.html", self._words, reviews=self._reviews, rubric=self._rubric, link=link)

    def _columns(self) -> Sequence[str]:
        facts = ("findings", "losses_of_separation", "instructions", "minutes", "remarks")
        return ("trainee", "exercise", "run", "mark", "passed", *self._rubric.competences, *facts)

    def _rows(self) -> Iterator[Sequence[object]]:
        for each in self._reviews:
            result, kinds = each.result, [fault.kind for fault in each.faults]
            yield (
                *(each.trainee, each.run.exercise, each.run.number, result.total, result.passed),
                *(mark.mark for mark in result.marks),
                *(len(kinds), kinds.count("loss_of_separation"), len(each.instructions), round(each.end_s / 60, 1)),
                "; ".join(self._words[key] for key in (result.unmarked, "crashed" * each.crashed) if key),
            )


def _name(exercise: str, run: int) -> str:
    return f"{file_stem(exercise)}-run-{run}.html"

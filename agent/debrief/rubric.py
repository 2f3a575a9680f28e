"""A centre's rubric, and the marks that it gives."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, ValidationError, model_validator

from agent.debrief.findings import Finding, Kind
from bridge.errors import PilotseatError, explain
from bridge.files.output import write_new
from bridge.files.settings import Strict, read_toml
from bridge.messages.controls import Annotation
from bridge.traffic import Name
from configs import CONFIGS

SHIPPED = CONFIGS / "rubric.toml"
VERSION = 1

Unmarked = Literal["not_begun", "no_transmission"]
Points = Annotated[float, Field(ge=0, le=100)]
Seconds = Annotated[float, Field(ge=0, le=3600)]


class Limits(Strict):
    answer_s: Seconds = 60
    stand_by_s: Seconds = 300
    emergency_answer_s: Seconds = 30
    handoff_s: Seconds = 15
    tower_nm: Annotated[float, Field(ge=0, le=20)] = 3
    wrong_way_s: Seconds = 120


class Competence(Strict):
    name: Name = ""
    name_zh: Name = ""
    weight: Annotated[float, Field(gt=0, le=100)] = 1
    deductions: dict[Kind, Points] = Field({})  # for each finding


class Rubric(Strict):
    version: Literal[1] = 1
    pass_mark: Points = 70
    least_mark: Points = 0  # in each competence
    fails: tuple[Kind, ...] = ()  # whatever the mark
    limits: Limits = Limits()
    competences: dict[Name, Competence] = Field(min_length=1, max_length=30)

    @model_validator(mode="after")
    def _each_kind_once(self) -> Self:
        kinds = Counter(kind for competence in self.competences.values() for kind in competence.deductions)
        if twice := [kind for kind, count in kinds.items() if count > 1]:
            raise ValueError(f"{twice[0]} is deducted in two competences")
        return self

    def name_of(self, key: str, language: str) -> str:
        competence = self.competences.get(key) or Competence()
        return (competence.name_zh if language == "zh" else "") or competence.name or key

    def deduction(self, kind: Kind) -> float:
        return sum(competence.deductions.get(kind, 0) for competence in self.competences.values())


def load_rubric(path: Path | None = None) -> Rubric:
    fields = read_toml(path := path or SHIPPED)
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise PilotseatError(f"{path} is a rubric of version {version}; this pilotseat reads up to {VERSION}")
    try:
        return Rubric.model_validate(fields)
    except ValidationError as error:
        raise PilotseatError(f"{path}: {explain(error)}") from None


def rubric_path(recording: Path) -> Path:
    return recording.with_name(f"{recording.name}.rubric.toml")


def rubric_of(recording: Path | None) -> Rubric:
    """The one that is kept beside it, or else the shipped one."""
    return load_rubric(rubric_path(recording) if recording and rubric_path(recording).exists() else None)


def keep_rubric(recording: Path, rubric: Path | None) -> None:
    """A copy beside the recording, by which it is marked from then on."""
    write_new({rubric_path(recording): (rubric or SHIPPED).read_bytes()})


class Mark(NamedTuple):
    competence: str
    faults: Counter[Kind]
    adjusted: float  # by the instructor
    mark: int | None  # None: the run did not put it to the test


class Result(NamedTuple):
    marks: list[Mark]
    total: int | None
    failed_for: list[Kind]
    passed: bool | None
    too_low: bool = False  # in one competence
    unmarked: Unmarked | None = None


def unmarked(rubric: Rubric, why: Unmarked) -> Result:
    """With nothing to mark, 100 less the deductions would be a pass."""
    return Result([Mark(key, Counter(), 0, None) for key in rubric.competences], None, [], None, unmarked=why)


def assess(rubric: Rubric, faults: Sequence[Finding], tested: Collection[Kind], notes: Sequence[Annotation]) -> Result:
    """Each competence starts at 100."""
    counts, marks = Counter(fault.kind for fault in faults), []
    for key, competence in rubric.competences.items():
        own = Counter({kind: counts[kind] for kind in competence.deductions if counts[kind]})
        points = [note.points for note in notes if note.competence == key]
        left = 100 + sum(points) - sum(competence.deductions[kind] * count for kind, count in own.items())
        assessed = own or points or any(kind in tested for kind in competence.deductions)
        marks.append(Mark(key, own, sum(points), round(min(max(left, 0), 100)) if assessed else None))
    given = [(each.mark, rubric.competences[each.competence].weight) for each in marks if each.mark is not None]
    failed_for = [kind for kind in rubric.fails if counts[kind]]
    if not given:
        return Result(marks, None, failed_for, False if failed_for else None)
    total = round(sum(mark * weight for mark, weight in given) / sum(weight for _, weight in given))
    too_low = any(mark < rubric.least_mark for mark, _ in given)
    return Result(marks, total, failed_for, total >= rubric.pass_mark and not (failed_for or too_low), too_low)

"""The fields of a `scene` message, and of the labelling page. docs/scene-message.md describes the first."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from bridge.messages.base import Fields


class Texts(TypedDict):
    text: str
    text_zh: str


class Worded(Texts):
    metric: NotRequired[Texts]  # where the words have units


class Likeness(Worded):
    feature: str
    now: float
    then: float
    aircraft_now: list[str]
    aircraft_then: list[str]


class Encounter(Worded):
    after_s: float
    callsigns: list[str]
    apart_nm: float
    apart_ft: float


class WhatNext(Worded):
    close_pairs: int
    nearest: list[Encounter]


Match = Literal["close", "fair", "loose"]


class SimilarScene(TypedDict):
    id: str
    time: float
    distance: float
    match: Match
    label: str
    why: list[Likeness]
    aircraft: list[Fields]
    aircraft_count: int
    outside: list[str]
    done: list[Fields]
    next: WhatNext | None


class LibraryFacts(TypedDict):
    name: str
    simulated: bool
    labels: str


class Standing(TypedDict):
    """How a library stands to a controller's answers."""

    current: bool  # its labels are just those answers
    usable: int  # answers about its scenes
    aside: int  # answers about scenes that it lacks
    replaces: int  # labels that it would lose by taking the answers


class SceneTag(TypedDict):
    time: float
    label: str
    confidence: float
    unfamiliar: bool
    aircraft_count: int
    library: LibraryFacts
    similar: list[SimilarScene]

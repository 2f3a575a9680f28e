"""The fields of a `scene` message, and of the labelling page. docs/scenes.md describes them."""

from typing_extensions import TypedDict

from bridge.messages.base import Fields


class Likeness(TypedDict):
    feature: str
    now: float
    then: float
    text: str
    text_zh: str


class SimilarScene(TypedDict):
    id: str
    time: float
    distance: float
    label: str
    why: list[Likeness]
    aircraft: list[Fields]
    done: list[Fields]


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

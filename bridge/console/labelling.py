"""The page on which a controller answers the committee's questions."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Protocol

from fastapi import Body, FastAPI

from bridge.console.server import new_app
from bridge.messages import Fields
from bridge.messages.scenes import Standing

Field = Annotated[str, Body(embed=True)]


class Questions(Protocol):
    """What the page needs of `training.scenes.labelling.Labelling`."""

    @property
    def classes(self) -> Sequence[str]: ...
    @property
    def sector(self) -> Sequence[Any]: ...
    @property
    def last(self) -> str | None: ...
    def standing(self) -> Standing: ...
    def question(self) -> Fields | None: ...
    def answer(self, id: str, label: str, /) -> None: ...
    def skip(self, id: str, /) -> None: ...
    def undo(self, last: str, /) -> object: ...
    def curve(self) -> Sequence[Mapping[str, float]]: ...
    def apply(self, replacing: int, /) -> object: ...


def labelling_app(questions: Questions) -> FastAPI:
    app = new_app({"/": "labelling"})
    lock = threading.Lock()

    def after(step: Callable[[], object]) -> Fields:
        with lock:
            step()
            question = questions.question()
            # The committee's votes stay here: seen first, they would lead the answer.
            asked = question and {name: value for name, value in question.items() if name != "votes"}
            return {
                "classes": questions.classes,
                "sector": questions.sector,
                "question": asked,
                "curve": questions.curve(),
                "last": questions.last or "",
                "standing": questions.standing(),
            }

    @app.get("/api/labelling")
    def show() -> Fields:
        return after(lambda: None)

    @app.post("/api/labelling/answer")
    def answer(id: Field, label: Field) -> Fields:
        return after(lambda: questions.answer(id, label))

    @app.post("/api/labelling/skip")
    def skip(id: Field) -> Fields:
        return after(lambda: questions.skip(id))

    @app.post("/api/labelling/undo")
    def undo(last: Field) -> Fields:
        return after(lambda: questions.undo(last))

    @app.post("/api/labelling/apply")
    def apply(replacing: Annotated[int, Body(embed=True)] = 0) -> Fields:
        return after(lambda: questions.apply(replacing))

    return app

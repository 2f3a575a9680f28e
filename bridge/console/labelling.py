"""The page on which a controller answers the committee's questions."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Protocol

from fastapi import Body, FastAPI

from bridge.console.server import new_app
from bridge.messages import MAX_NAME, Fields
from bridge.messages.scenes import Standing

Field = Annotated[str, Body(embed=True)]
Window = Annotated[str, Body(embed=True, max_length=MAX_NAME)]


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
    def new_window(self) -> str: ...
    def answer(self, id: str, label: str, window: str, /) -> None: ...
    def skip(self, id: str, window: str, /) -> None: ...
    def undo(self, last: str, window: str, /) -> object: ...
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
                "window": questions.new_window(),  # a page keeps the first that it is given
            }

    @app.get("/api/labelling")
    def show() -> Fields:
        return after(lambda: None)

    @app.post("/api/labelling/answer")
    def answer(id: Field, label: Field, window: Window = "") -> Fields:
        return after(lambda: questions.answer(id, label, window))

    @app.post("/api/labelling/skip")
    def skip(id: Field, window: Window = "") -> Fields:
        return after(lambda: questions.skip(id, window))

    @app.post("/api/labelling/undo")
    def undo(last: Field, window: Window = "") -> Fields:
        return after(lambda: questions.undo(last, window))

    @app.post("/api/labelling/apply")
    def apply(replacing: Annotated[int, Body(embed=True)] = 0) -> Fields:
        return after(lambda: questions.apply(replacing))

    return app

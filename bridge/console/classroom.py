"""The instructor's page for a class. Each trainee has one of the daemon's exercises."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Literal

from fastapi import FastAPI, Request
from fastapi.responses import Response

from bridge.aviation.chart import Language
from bridge.console.access import Tokens
from bridge.console.server import report_page
from bridge.messages import Fields

Crash = Literal["restarted", "given_up"]  # what became of an exercise whose simulator died


def add_class(
    app: FastAPI,
    trainees: Mapping[str, str],
    present: Counter[str],
    crashes: Mapping[str, Crash],
    results: Callable[[Language], str],
) -> None:
    """`trainees` are names by exercise. `present` counts each exercise's open trainee pages."""

    @app.get("/api/class")
    async def roll(request: Request) -> list[Fields]:
        tokens: Tokens = request.state.tokens
        return [
            {"exercise": exercise, "name": name, "token": tokens.seats[exercise], "present": present[exercise] > 0}
            | {"crash": crashes.get(exercise)}
            for exercise, name in trainees.items()
        ]

    @app.get("/results")
    def table(language: Language = "en") -> Response:
        return report_page(results(language))

"""The instructor's page for a class. Each trainee has one of the daemon's exercises."""

from collections import Counter
from collections.abc import Callable, Mapping

from fastapi import FastAPI, Request
from fastapi.responses import Response

from bridge.aviation.chart import Language
from bridge.console.access import Tokens
from bridge.console.server import report_page
from bridge.messages import Fields


def add_class(
    app: FastAPI, trainees: Mapping[str, str], present: Counter[str], results: Callable[[Language], str]
) -> None:
    """`trainees` are names by exercise. `present` counts each exercise's open trainee pages."""

    @app.get("/api/class")
    async def roll(request: Request) -> list[Fields]:
        tokens: Tokens = request.state.tokens
        return [
            {"exercise": exercise, "name": name, "token": tokens.seats[exercise], "present": present[exercise] > 0}
            for exercise, name in trainees.items()
        ]

    @app.get("/results")
    def table(language: Language = "en") -> Response:
        return report_page(results(language))

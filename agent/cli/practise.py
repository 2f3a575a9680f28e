"""`pilotseat practise` and `pilotseat hardest`: exercises from past traffic."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from agent.cli._options import Exercise, RunNumber, Scenes, command_line

app = typer.Typer()

Minutes = Annotated[float, typer.Option(min=1, max=120, help="For how long the recorded traffic goes on coming.")]
Language = Annotated[
    Literal["en", "zh"] | None, typer.Option(help="Of a scene's exercise; zh is metric.", show_default="en")
]


@app.command()
def practise(
    source: Annotated[str, typer.Argument(metavar="SCENE|FILE", help="A scene's id, or a recording.")],
    out: Annotated[
        Path | None, typer.Option(metavar="EXERCISE", help="The exercise to write.", show_default="NAME.toml")
    ] = None,
    scenes: Scenes = None,
    at: Annotated[str | None, typer.Option(help="The moment of a recording's run: seconds, M:SS or H:MM:SS.")] = None,
    exercise: Exercise = None,
    run: RunNumber = None,
    minutes: Minutes = 15,
    language: Language = None,
) -> None:
    """Make an exercise of a past scene, or of a moment of a recording, in which its aircraft fly as they did."""
    import re

    from agent.practice import exercise_of_moment, find_scene, of_recording, of_scene
    from agent.replay.times import parse_time
    from agent.scenes.past import MOMENT
    from bridge.errors import PilotseatError
    from bridge.files.output import write_new
    from bridge.files.text import printable
    from bridge.flying.exercise import check_suffix

    if re.match(MOMENT, source.upper()) and not Path(source).exists():
        if at or exercise or run:
            raise PilotseatError("--at, --exercise and --run are for a recording, not for a scene")
        moment, name = of_scene(*find_scene(source, [scenes]), minutes, language or "en"), source
    elif at is None:
        raise PilotseatError(f"{source} is not a scene's id; for a recording, say which moment with --at")
    elif language or scenes:
        raise PilotseatError("--language and --scenes are for a scene; a recording keeps its own language")
    else:
        moment = of_recording(Path(source), exercise, run, at_s := parse_time(at), minutes)
        name = f"{Path(source).stem}-{at_s:.0f}s"
    check_suffix(out := out or Path(f"{name}.toml"))
    write_new({out: exercise_of_moment(moment)})
    print(printable(f"Wrote {out}, from {moment.source}.\nTo control it, run: {command_line('exercise', out)}"))


@app.command()
def hardest(
    library: Annotated[Path, typer.Argument(metavar="DIR", help="A library made by `pilotseat-train scenes`.")],
    count: Annotated[int, typer.Option(min=1, max=100, help="How many.")] = 10,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write an exercise of each there.")] = None,
    minutes: Minutes = 15,
    language: Language = None,
) -> None:
    """List a library's hardest moments: those after which most pairs of aircraft came close."""
    from agent import practice
    from agent.scenes import Library
    from agent.scenes.features import COUNT
    from bridge.files.output import write_new
    from bridge.files.text import printable

    loaded = Library.load(library)
    scenes, chosen = loaded.scenes, practice.hardest(loaded, count)
    for rank, scene in enumerate(chosen, start=1):
        facts = [f"{scenes.features[scene, COUNT]:.0f} aircraft", loaded.about.classes[loaded.label[scene]]]
        facts += [then["text"].lower()] if (then := scenes.next(scene)) else []
        print(printable(f"{rank:3}  {scenes.id(scene)}  {', '.join(facts)}"))
    if out:
        moments = (practice.of_scene(loaded, scene, minutes, language or "en") for scene in chosen)
        names = (out / f"{rank:02}-{scenes.id(scene)}.toml" for rank, scene in enumerate(chosen, start=1))
        write_new(dict(zip(names, map(practice.exercise_of_moment, moments), strict=True)))
        print(printable(f"Wrote {len(chosen)} exercises to {out}."))
    else:
        print(printable(f"To practise one: {command_line('practise', scenes.id(chosen[0]), '--scenes', library)}"))

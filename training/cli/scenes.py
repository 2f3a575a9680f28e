"""`pilotseat-train scenes`, `scenes-label` and `scenes-experiment`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer()


Outline = Annotated[Path | None, typer.Option("--sector", help="The sector's outline, as GeoJSON.")]
Floor = Annotated[float | None, typer.Option(help="The sector's lowest level, in feet.")]
Ceiling = Annotated[float | None, typer.Option(help="The sector's highest level, in feet.")]
LabelsFile = Annotated[Path | None, typer.Option(help="A table of labels. Default: derived from what happened next.")]
Dates = Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="Whether 01/02/2024 has the day or the month first.")]


@app.command()
def scenes(
    tracks: Annotated[list[Path], typer.Argument(help="Files of tracks, pilotseat recordings, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The folder to write the library to.")],
    labels: LabelsFile = None,
    outline: Outline = None,
    floor_ft: Floor = None,
    ceiling_ft: Ceiling = None,
    every: Annotated[int, typer.Option(help="Seconds between scenes: a multiple of 30.")] = 60,
    variance: Annotated[float, typer.Option(min=0.01, max=1, help="The share that PCA keeps; 1 for no PCA.")] = 0.85,
    date_order: Dates = None,
    replace: Annotated[bool, typer.Option("--replace", help="Build anew the library that is in --out.")] = False,
) -> None:
    """Build a scene library from recorded traffic, for `pilotseat run --scenes`."""
    from functools import partial

    from rich.console import Console
    from rich.progress import track

    from agent.scenes.library import FILE_NAME, About
    from bridge.errors import PilotseatError
    from bridge.files.text import printable
    from training.scenes.build import read_history
    from training.scenes.evaluation import report
    from training.scenes.forecasts import with_forecasts
    from training.scenes.labelling import Labelling
    from training.scenes.labels import derive_labels, read_labels
    from training.scenes.learn import make_library
    from training.scenes.outline import read_sector
    from training.scenes.rules import rule_of
    from training.scenes.store import ANSWERS, answers_learned, former_library, locked, replace_library
    from training.scenes.terminal import in_words

    if out.exists() and not out.is_dir():
        raise PilotseatError(f"--out must be a folder, and {out} is a file")
    if (out / FILE_NAME).exists() and not replace:
        raise PilotseatError(f"{out} already holds a library; choose another folder, or pass --replace")
    if labels and not labels.is_file():
        raise PilotseatError(f"{labels}: no such file")
    progress = partial(track, description="Measuring scenes", console=Console(stderr=True))
    history = read_history(tracks, read_sector(outline, floor_ft, ceiling_ft), every, date_order, progress)
    print(f"Read {history.rows:,} rows and left out {history.left_out.total():,}.")
    for cause, count in history.left_out.most_common():
        print(f"{count:>12,}  {cause}")
    if others := history.passed_over:
        print(printable(f"Passed over {len(others):,} files that hold no tracks: {', '.join(map(str, others[:10]))}"))

    found = with_forecasts(history.scenes, history.sector)
    given = read_labels(labels, found, every, date_order, former_library(out)) if labels else derive_labels(found)
    about = About(
        name=out.resolve().name,
        simulated=history.simulated,
        labels="file" if labels else "derived",
        classes=given.classes,
        sector=history.sector,
        variance=variance,
    )
    library = make_library(about, found, given.codes)
    learned = answers_learned(out)
    if replace and out.is_dir():
        with locked(out):
            replace_library(out, library)
    else:
        library.save(out)
    counts = {name: int((given.codes == code).sum()) for code, name in enumerate(given.classes)}
    print(f"Labels ({about.labels}): {', '.join(f'{count:,} {name}' for name, count in counts.items())}; {given.note}.")
    if 0 in counts.values():
        print("All the labels are alike, so no metric could be learned from them, and every tag has that class.")
    features, components = library.metric.projection.shape
    print(f"Wrote {len(found):,} scenes to {out}, with {features} features in {components} components.")
    print(f"Its tags get their class from the {rule_of(library.metric)}.")
    print(report(found, given.codes, history.sector, variance))
    if (out / ANSWERS).exists():
        labelling = Labelling(out)
        labelling.follow_rebuild(learned)
        print(in_words(labelling.standing(), out))


@app.command()
def scenes_label(
    library: Annotated[Path, typer.Argument(help="A folder made by `pilotseat-train scenes`.")],
    classes: Annotated[str | None, typer.Option(help="The classes' names, with commas between.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Ask nothing, and learn from the answers so far.")] = False,
) -> None:
    """Answer the committee's questions in the terminal. Each answer is saved at once; run it again to go on."""
    from rich.console import Console

    from training.scenes.labelling import ENOUGH_ANSWERS, Labelling
    from training.scenes.terminal import agrees, ask_all, in_words

    labelling = Labelling(library, classes.replace("，", ",").split(",") if classes else None)
    if apply:
        labelling.apply()
    else:
        console = Console(markup=False, highlight=False, emoji=False)
        ask_all(labelling, console)
        standing = labelling.standing()
        enough = labelling.has_two_classes and standing["usable"] >= ENOUGH_ANSWERS
        if enough and not standing["current"] and agrees(standing, console):
            labelling.apply(standing["replaces"])
    print(f"\n{in_words(labelling.standing(), library)}")


@app.command()
def scenes_experiment(
    out: Annotated[Path, typer.Option(help="The folder for the tables and figures.")],
    uci: Annotated[Path | None, typer.Option(help="A folder of CSV data sets, beside scikit-learn's four.")] = None,
    library: Annotated[Path | None, typer.Option(help="A scene library. Default: the simulated one.")] = None,
    splits: Annotated[int, typer.Option(min=1, help="Random splits of each small data set.")] = 10,
    peers: Annotated[bool, typer.Option(help="Compare with NCA, LMNN, ITML and MCML, which take minutes.")] = True,
) -> None:
    """Rerun the ASVM2L paper's experiments, and draw its figures."""
    from agent.scenes import Library
    from training.scenes import peers as compared
    from training.scenes.examples import codes_of
    from training.scenes.experiment import run_experiment

    loaded = Library.load(library)
    sets, others = compared.standard_sets(uci), compared.peers() if peers else {}
    run_experiment(sets, loaded.scenes, codes_of(loaded), loaded.about.sector, others, splits, out)

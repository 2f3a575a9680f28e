"""The paper's experiments, with its tables and figures."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from agent.scenes.past import Scenes
from agent.scenes.picture import Floats, Integers
from agent.scenes.sector import Sector
from bridge.files.output import check_free, write_new
from training.figures import png
from training.scenes.evaluation import report, time_blocks
from training.scenes.examples import Examples
from training.scenes.learn import VARIANCE, principal_metric
from training.scenes.peers import Split, compare, learning_curves, splits

SCENES = "scenes"
OUTPUTS = ("accuracy.csv", "learning-curves.csv", "variance.png", "correlation.png", "learning-curves.png")


def run_experiment(
    sets: dict[str, tuple[Floats, Integers]],
    scenes: Scenes,
    codes: Integers,
    sector: Sector,
    others: dict[str, Callable[[], Any]],
    split_count: int,
    out: Path,
) -> None:
    check_free(*(out / name for name in OUTPUTS))
    all_splits = {name: list(splits(*data, split_count)) for name, data in sets.items()}
    all_splits[SCENES] = []
    for train, test in time_blocks(Examples.of(scenes, codes).labelled()):
        place = principal_metric(train.features).place
        all_splits[SCENES].append(Split(place(train.features), train.codes, place(test.features), test.codes))

    results, curves = [], []
    for name, parts in all_splits.items():
        print(f"{name}: {len(parts)} splits", flush=True)
        for number, split in enumerate(parts):
            results += [{"set": name, "split": number, **row} for row in compare(split, others)]
            curves += [{"set": name, "split": number, **row} for row in learning_curves(split)]
    table, points = pd.DataFrame(results), pd.DataFrame(curves)
    made = [*(each.to_csv(index=False).encode() for each in (table, points)), *_plot_components(scenes.features)]
    write_new({out / name: content for name, content in zip(OUTPUTS, [*made, _plot_curves(points)], strict=True)})

    means = table.pivot_table("accuracy", "method", "set", sort=False)
    means.insert(len(sets), "mean of UCI", means[list(sets)].mean(axis=1, skipna=False))
    print(f"\n3-NN accuracy, %\n{means.to_string(float_format='{:.2f}'.format)}")
    if len(failed := table[table["accuracy"].isna()]):
        print(
            "Failed to fit, and left out: " + ", ".join(f"{r.method} on {r.set} {r.split}" for r in failed.itertuples())
        )
    times = table.pivot_table("fit_cpu_s", "method", "set", sort=False) * 1_000
    print(f"\nFitting, ms of CPU\n{times.to_string(float_format='{:.1f}'.format)}")
    along = points[points["set"] != SCENES].pivot_table("accuracy", "strategy", "set", sort=False).mean(axis=1)
    print(f"\nMean along the UCI learning curves, %\n{along.to_string(float_format='{:.2f}'.format, header=False)}")
    print(f"\nScenes, as the tagger classifies them. {report(scenes, codes, sector)}")
    print(f"\nTables and figures are in {out}.")


def _plot_components(features: Floats) -> Iterator[bytes]:
    """The paper's figures 3 and 4."""
    standardised = principal_metric(features, variance=1).standardise(features)
    components = principal_metric(features).place(features)
    shares = np.linalg.svd(standardised, compute_uv=False) ** 2

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(np.arange(len(shares)) + 1, 100 * shares.cumsum() / shares.sum())
    axes.axhline(100 * VARIANCE, color="grey", linestyle=":")
    axes.axvline(components.shape[1], color="grey", linestyle=":")
    title = f"{components.shape[1]} of {standardised.shape[1]} components keep {VARIANCE:.0%}"
    axes.set(xlabel="principal components", ylabel="cumulative variance, %", title=title)
    yield png(figure, 130)

    figure = Figure(figsize=(10, 4.4), layout="constrained")
    varying = standardised[:, np.ptp(standardised, axis=0) > 0]
    for axes, (title, values) in zip(
        figure.subplots(1, 2), {"features": varying, "components": components}.items(), strict=True
    ):
        image = axes.imshow(np.atleast_2d(np.corrcoef(values.T)), vmin=-1, vmax=1, cmap="RdBu_r")
        axes.set_title(f"Correlation of the {title}")
        axes.locator_params(integer=True)
    figure.colorbar(image)
    yield png(figure, 130)


def _plot_curves(points: pd.DataFrame) -> bytes:
    """The paper's figures 2 and 5."""
    sets = points.groupby("set", sort=False)
    rows = math.ceil(len(sets) / 3)
    figure = Figure(figsize=(12, 3 * rows + 0.5), layout="constrained")
    for place, (name, of_set) in enumerate(sets, start=1):
        axes = figure.add_subplot(rows, 3, place)
        for strategy, of_strategy in of_set.groupby("strategy", sort=False):
            batches = of_strategy.groupby("batch")[["labelled", "accuracy"]]
            # A batch that only some splits reach would be a mean of other splits.
            mean = batches.mean()[batches.size() == batches.size().max()]
            axes.plot(mean["labelled"], mean["accuracy"], label=strategy)
        axes.set(title=name, xlabel="labelled, %", ylabel="3-NN accuracy, %")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return png(figure, 110)

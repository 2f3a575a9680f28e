"""The paper's figures: how far apart the two data sets lie, and how long the tower readbacks come out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer

from bridge.files.output import write_new
from training.figures import png
from training.readback.paper.data import PaperPair
from training.readback.segmentation import segment


def distributions(area: Sequence[PaperPair], tower: Sequence[PaperPair], path: Path) -> None:
    shown = area[: 2 * len(tower)]
    weights = TfidfVectorizer(analyzer=segment, min_df=2).fit_transform([pair.instruction for pair in (*shown, *tower)])
    points = PCA(2, random_state=0).fit_transform(weights)
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, part, colour in (("area control", points[: len(shown)], "red"), ("tower", points[len(shown) :], "blue")):
        axes.scatter(part[:, 0], part[:, 1], s=10, marker="*", color=f"tab:{colour}", alpha=0.5, label=name)
    axes.set(
        title="Instructions as TF-IDF vectors", xlabel="first principal component", ylabel="second principal component"
    )
    axes.legend()
    write_new({path: png(figure, 110)})


def lengths(readbacks: Mapping[str, Sequence[str]], path: Path) -> None:
    figure = Figure(figsize=(7, 1.4 * len(readbacks) + 0.5), layout="constrained")
    rows = figure.subplots(len(readbacks), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, (name, texts) in zip(rows, readbacks.items(), strict=True):
        sizes = [len(text) for text in texts]
        axes.hist(sizes, bins=range(70))
        axes.axvline(fmean(sizes), color="tab:red")
        axes.set_title(f"{name}: mean {fmean(sizes):.1f}", fontsize=9, loc="left")
    rows[-1].set_xlabel("characters in a tower readback")
    write_new({path: png(figure, 110)})

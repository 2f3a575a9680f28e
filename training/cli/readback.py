"""The commands for readback models."""

import json
import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli._options import AirlinesFile, Model
from bridge.errors import PilotseatError
from bridge.files.text import printable

if TYPE_CHECKING:
    from training.readback.pairs import Pair

app = typer.Typer()

Out = Annotated[Path, typer.Option(help="The folder to write. An interrupted run resumes in it.")]
PairsFile = Annotated[
    Path, typer.Argument(metavar="PAIRS", help="CSV, TSV, xlsx or JSON Lines with instruction and readback.")
]
Steps = Annotated[int | None, typer.Option(min=1, help="At most this many steps in each stage, to try a recipe out.")]
Skip = Annotated[bool, typer.Option("--skip-bad-rows", help="Go on without the rows that cannot be used.")]
_FAULTS_SHOWN = 50


def _usable_pairs(path: Path, airlines: Path | None, skip: bool) -> list["Pair"]:
    from agent.readback.listener import Listener
    from training.readback.pair_files import read_pairs

    pairs, faults, unfilled = read_pairs(path, Listener(device="cpu", airlines=airlines))
    if unfilled:
        print(f"{path}: left out {unfilled} exported rows whose readback was not filled in", file=sys.stderr)
    for fault in faults[:_FAULTS_SHOWN]:
        print(printable(fault), file=sys.stderr)
    if faults and not (skip and pairs):
        raise PilotseatError(
            f"{len(faults)} of {len(faults) + len(pairs)} rows cannot be used; mend them, or pass --skip-bad-rows"
        )
    return pairs


@app.command()
def readback(
    out: Out,
    recipe: Annotated[str, typer.Option(help="A recipe's file, or the name of one that ships.")] = "shipped",
    start: Annotated[str | None, typer.Option(help="Start from this encoder or model, not the recipe's.")] = None,
    steps: Steps = None,
) -> None:
    """Train a readback model from a recipe."""
    from training.readback.recipe import Recipe, load

    chosen = load(recipe, Recipe).changed(start, steps)

    from training.readback.run import train_model

    train_model(chosen, out)
    print(f"Use it with: pilotseat exercise --model {out}, or pilotseat run --model {out}")


@app.command()
def finetune(
    file: PairsFile,
    out: Out,
    model: Model = None,
    recipe: Annotated[str, typer.Option(help="A recipe's file, or the name of one that ships.")] = "finetune",
    steps: Steps = None,
    airlines: AirlinesFile = None,
    skip: Skip = False,
) -> None:
    """Teach a model a centre's own phrases, from pairs of instruction and readback."""
    from agent.logs import configure_logs
    from agent.readback.listener import Listener
    from training.readback.evaluation import evaluate, generated_accuracy
    from training.readback.metrics import mean
    from training.readback.recipe import Recipe, load

    pairs, chosen = _usable_pairs(file, airlines, skip), load(recipe, Recipe).changed(model, steps)

    from training.readback.run import train_model

    train_model(chosen.model_copy(update={"continues": True}), out, pairs, airlines)
    configure_logs("warning")
    for when, name in (("before", None if chosen.start == "shipped" else chosen.start), ("after", out)):
        listener = Listener(name, airlines=airlines)
        own = mean(result.scores for result in evaluate(listener, pairs[:1000])).total
        usual = generated_accuracy(listener, 500)
        print(f"{when}: {own:.1%} right on the pairs trained on, {usual:.1%} on generated transmissions")
    print(f"Use it with: pilotseat exercise --model {out}, or pilotseat run --model {out}")


@app.command()
def evaluate(
    file: PairsFile,
    model: Model = None,
    errors: Annotated[Path | None, typer.Option(help="Also write every error to this new CSV file.")] = None,
    beta: Annotated[float, typer.Option(min=0, help="ROUGE-L's weight of recall; the paper has 0.5.")] = 0.5,
    airlines: AirlinesFile = None,
    skip: Skip = False,
) -> None:
    """Score a model on pairs of instruction and readback, and list its errors."""
    from agent.logs import configure_logs
    from agent.readback.listener import Listener
    from bridge.files.output import check_free, write_new
    from bridge.files.tables import table_bytes
    from training.readback import evaluation
    from training.readback.metrics import mean

    configure_logs("warning")
    if errors:
        check_free(errors)
    pairs = _usable_pairs(file, airlines, skip)
    results = evaluation.evaluate(Listener(model, airlines=airlines), pairs, beta)
    wrong = [
        (result.pair.line, result.pair.instruction, result.pair.readback, result.got)
        for result in results
        if not result.scores.total
    ]
    for line, instruction, expected, got in wrong:
        print(printable(f"line {line}: {instruction}\n  expected {expected}\n  got      {got}"))
    scores = mean(result.scores for result in results)
    print(f"{len(results)} pairs, {len(wrong)} errors")
    print(f"ROUGE-1 {scores.rouge_1:.3f}, ROUGE-2 {scores.rouge_2:.3f}, ROUGE-L {scores.rouge_l:.3f}")
    print("accuracy: " + ", ".join(f"{name} {getattr(scores, name):.1%}" for name in scores._fields[3:]))
    if errors:
        write_new({errors: table_bytes(errors, ("line", "instruction", "readback", "got"), wrong)})


@app.command()
def corpus(
    count: Annotated[int, typer.Option(min=1)] = 20,
    seed: int = 0,
    language: Annotated[list[str] | None, typer.Option(help="zh or en; both by default.")] = None,
    position: Annotated[
        list[str] | None, typer.Option(help="delivery, ground, tower, approach or area; all by default.")
    ] = None,
    noise: Annotated[bool, typer.Option(help="Add a speech recogniser's errors.")] = True,
) -> None:
    """Print generated transmissions with their readbacks and commands, as JSON Lines."""
    from agent.phraseology.callsigns import Airlines
    from training.readback.corpus.generator import LANGUAGES, samples
    from training.readback.corpus.wordings import POSITIONS
    from training.readback.examples import described

    if unknown := (set(language or ()) - set(LANGUAGES)) | (set(position or ()) - set(POSITIONS)):
        raise PilotseatError(f"no language or position is called {', '.join(sorted(unknown))}")
    airlines = Airlines()
    languages = [name for name in LANGUAGES if name in (language or LANGUAGES)]
    for sample in islice(samples(seed, languages, position or (), noise), count):
        print(json.dumps(described(sample, airlines), ensure_ascii=False))


@app.command()
def dictionary() -> None:
    """Print the segmentation dictionary, in the form of jieba's `load_userdict`."""
    from training.readback import segmentation

    print("\n".join(segmentation.dictionary()))


@app.command("readback-experiment")
def readback_experiment(
    out: Out,
    recipe: Annotated[str, typer.Option(help="An experiment's file, or the name of one that ships.")] = "experiment",
) -> None:
    """Rerun the readback paper's experiment on generated data: its table, its baselines and its plots."""
    from training.readback.paper.experiment import Experiment, run_experiment
    from training.readback.recipe import load

    print(run_experiment(load(recipe, Experiment), out))

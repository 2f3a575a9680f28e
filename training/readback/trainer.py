"""The one training loop, on the CPU or on one or several GPUs, with checkpoints that it resumes from."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import structlog
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn

from bridge.errors import PilotseatError
from training.readback.batches import Stream, batches, builders
from training.readback.examples import Example
from training.readback.optimiser import Soap
from training.readback.recipe import Stage

_LOG_EVERY = 100
log = structlog.get_logger()


def _has_bfloat16(device: torch.device) -> bool:
    """Where it is only emulated, as on most CPUs and on GPUs before Ampere, it is slower than full precision."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def _loss(objective: nn.Module, batch: Sequence[Example], stage: Stage, device: torch.device) -> torch.Tensor:
    """Without autocast's cache, where generation would leave weights that have no gradient."""
    with torch.autocast(device.type, torch.bfloat16, cache_enabled=False) if _has_bfloat16(device) else nullcontext():
        loss: torch.Tensor = objective(batch, stage)
    return loss


class _Checkpoint:
    """The weights, the optimiser's state and the step, in one safetensors file."""

    def __init__(self, path: Path, objective: nn.Module, optimiser: torch.optim.Optimizer, run: str) -> None:
        self.path, self.optimiser, self.run = path, optimiser, run
        self.weights = dict(objective.named_parameters())

    def save(self, step: int) -> None:
        tensors = {f"weight/{name}": weight.detach() for name, weight in self.weights.items()}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_suffix(".partial")
        save_file(tensors, partial, {"run": self.run, "step": str(step)})
        partial.replace(self.path)

    @torch.no_grad()
    def resume(self) -> int:
        if not self.path.exists():
            return 0
        states: dict[int, dict[str, torch.Tensor]] = {}
        with safe_open(self.path, "pt") as file:
            if file.metadata().get("run") != self.run:
                raise PilotseatError(
                    f"{self.path} is from another recipe or other data; remove it, or train into another folder"
                )
            for key in file.keys():  # noqa: SIM118 (the file is no mapping)
                owner, name = key.split("/", 1)
                if owner == "weight":
                    self.weights[name].copy_(file.get_tensor(key))
                else:
                    states.setdefault(int(owner), {})[name] = file.get_tensor(key)
            self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": states})
            return int(file.metadata()["step"])


def _optimiser(objective: nn.Module) -> Soap:
    dense = [module.weight for module in objective.modules() if isinstance(module, nn.Linear)]
    others = [weight for weight in objective.parameters() if not any(weight is each for each in dense)]
    return Soap([{"params": dense, "weight_decay": 0.01, "rotated": True}, {"params": others}])


def train(
    objective: nn.Module,
    stream: Stream,
    stages: Sequence[Stage],
    seed: int,
    checkpoint: Path | None = None,
    checkpoint_every: int = 500,
    data: str = "",
) -> bool:
    """Trains `objective(batch, stage) -> loss` in place, and tells whether this process is the one to save the result.

    `data` identifies the stream, so that a checkpoint of another run is not taken for this one's.
    """
    # The tagging heads idle on data with no tags.
    accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
    objective.to(accelerator.device).train()
    optimiser = _optimiser(objective)
    run = hashlib.sha256(
        repr((stages, seed, data, [weight.shape for weight in objective.parameters()])).encode()
    ).hexdigest()
    saved = _Checkpoint(checkpoint, objective, optimiser, run) if checkpoint else None
    done = saved.resume() if saved else 0
    prepared, stepper = accelerator.prepare(objective, optimiser)
    log.info("training", device=str(accelerator.device), processes=accelerator.num_processes, from_step=done)
    workers = builders(accelerator.device.type != "cpu", accelerator.num_processes)

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, disable=not (accelerator.is_main_process and console.is_terminal)
    ) as progress:
        bar = progress.add_task("training", total=sum(stage.steps for stage in stages), completed=done)
        first, losses, since = 0, [], time.perf_counter()
        for number, stage in enumerate(stages):
            steps, key = range(done - first, stage.steps), f"{seed}/{number}/{accelerator.process_index}"
            for step, batch in zip(steps, batches(stream, stage.batch_size, key, steps, workers), strict=True):
                torch.manual_seed(seed + done * accelerator.num_processes + accelerator.process_index)
                for group in optimiser.param_groups:
                    group["lr"] = stage.rate_at(step)
                loss = _loss(prepared, batch, stage, accelerator.device)
                accelerator.backward(loss)
                accelerator.clip_grad_norm_(prepared.parameters(), 1.0)
                stepper.step()
                stepper.zero_grad()
                done += 1
                losses.append(loss.item())
                progress.update(bar, completed=done, description=f"loss {losses[-1]:.3f}")
                if done % _LOG_EVERY == 0 and progress.disable and accelerator.is_main_process:
                    rate = len(losses) * stage.batch_size * accelerator.num_processes / (time.perf_counter() - since)
                    log.info("trained", step=done, loss=round(sum(losses) / len(losses), 4), examples_per_s=round(rate))
                    losses, since = [], time.perf_counter()
                if saved and done % checkpoint_every == 0 and accelerator.is_main_process:
                    saved.save(done)
            first += stage.steps
    objective.eval()
    return bool(accelerator.is_main_process)

"""One-sided SOAP (Vyas et al., 2024): Adam, in the basis of each dense layer's main input directions.

A pretrained encoder's activations lie mostly along a few directions, and plain Adam learns the others slowly. Torch's
Muon does a like job, but only in bfloat16, which most CPUs have to emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _VARIANCE, _COVARIANCE = 0.9, 0.99, 0.9
_OBSERVE_EVERY, _ROTATE_EVERY = 4, 20  # steps


class Soap(torch.optim.Optimizer):
    """Only a group with `rotated` changes its basis. Momentum comes after scaling, so it outlives such a change."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": 0.0, "rotated": False})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(_direction(self.state[weight], weight.grad, group["rotated"]), alpha=group["lr"])


def _direction(state: dict[str, Tensor], gradient: Tensor, rotated: bool) -> Tensor:
    if not state:
        state.update(step=torch.tensor(0.0), momentum=torch.zeros_like(gradient), variance=torch.zeros_like(gradient))
    step = int(state["step"])
    state["step"] += 1
    if rotated:
        gradient = gradient @ _basis(state, gradient, step)
    state["variance"].lerp_(gradient.square(), max(1 - _VARIANCE, 1 / (step + 1)))
    scaled = gradient / state["variance"].sqrt().add_(1e-8)
    return state["momentum"].lerp_(scaled @ state["basis"].T if rotated else scaled, 1 - _MOMENTUM)


def _basis(state: dict[str, Tensor], gradient: Tensor, step: int) -> Tensor:
    """The eigenvectors of the gradients' covariance, largest first, followed by one power iteration at a time."""
    if not step:
        state["covariance"] = gradient.T @ gradient
        state["basis"] = torch.linalg.eigh(state["covariance"]).eigenvectors.flip(1).contiguous()
    elif step % _OBSERVE_EVERY == 0:
        state["covariance"].addmm_(gradient.T, gradient, beta=_COVARIANCE, alpha=1 - _COVARIANCE)
        if step % _ROTATE_EVERY == 0:
            state["basis"] = torch.linalg.qr(state["covariance"] @ state["basis"]).Q.contiguous()
    return state["basis"]

"""Where the network runs: its int8 export in ONNX Runtime on the CPU, or torch on a GPU."""

import ctypes
import os
from importlib.metadata import version
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
import onnxruntime
import structlog

from agent.readback.folder import EXPORT, ModelFolder
from agent.readback.layout import Floats, Ints
from bridge.errors import PilotseatError

Device = Literal["auto", "cpu", "cuda"]
_SLOWER = ["SkipLayerNormFusion"]  # than the two steps that it replaces


class Pass(NamedTuple):
    """Log-probabilities for each token of one pass."""

    following: Floats
    roles: Floats  # and then the parts
    phrases: Floats
    kept: Any  # its keys and values, wherever the runtime holds them
    width: int  # of `kept`, in tokens


class Runtime(Protocol):
    device: str
    precision: str
    batch: int  # the most transmissions in one pass
    threads: int  # how many passes may run at once

    def run(self, inputs: Ints, mask: Floats, past: Pass | None = None) -> Pass: ...


class OnnxRuntime:
    device, precision = "cpu", "int8"
    # One to a pass, so that no reply can depend on its neighbours. Those that wait together go to different cores.
    batch = 1
    threads = min(os.cpu_count() or 1, 4)

    def __init__(self, folder: ModelFolder) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # the length differs each time, so planning memory only costs
        try:
            self._session = onnxruntime.InferenceSession(
                folder.path / EXPORT, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise PilotseatError(f"{folder.path / EXPORT} is damaged: {error}") from None
        layers, _, heads, _, size = self._session.get_inputs()[2].shape
        self._no_past = np.zeros((layers, 1, heads, 0, size), np.float32)

    def run(self, inputs: Ints, mask: Floats, past: Pass | None = None) -> Pass:
        feed = {"inputs": inputs, "mask": mask, "past": past.kept if past else self._no_past}
        following, roles, phrases, kept = self._session.run(None, feed)
        return Pass(following, roles, phrases, kept, inputs.shape[-1])


def has_cuda() -> bool:
    """Asks torch only where there is a driver, because importing it takes seconds and hundreds of megabytes."""
    for driver in ("libcuda.so.1", "nvcuda.dll"):
        try:
            ctypes.CDLL(driver)
        except OSError:
            continue
        import torch

        return torch.cuda.is_available()
    return False


def open_runtime(folder: ModelFolder, device: Device) -> Runtime:
    if device != "cpu" and has_cuda():
        from agent.readback.torch_runtime import TorchRuntime

        try:
            return TorchRuntime(folder.network(), "cuda")
        except RuntimeError as error:
            if device == "cuda":
                raise PilotseatError(f"the GPU cannot take the model: {error}") from None
            structlog.get_logger().error("the GPU cannot take the model; using the CPU", error=str(error))
    if device == "cuda":
        raise PilotseatError(
            f"CUDA was asked for, but torch {version('torch')} finds no NVIDIA GPU; use the device auto or cpu"
        )
    return OnnxRuntime(folder)

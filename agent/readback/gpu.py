"""Finds a GPU for the network, and has the transmissions on which it must agree with the CPU."""

import ctypes
from contextlib import suppress
from typing import Literal

from agent.readback.folder import ModelFolder
from agent.readback.runtime import Runtime

Device = Literal["auto", "cpu", "cuda"]

# Plain ones, which no rounding should change, of many lengths.
TRIAL = (
    "Finnair 62, squawk 4216",
    "东方5424，上到8100保持",
    "Speedbird 12, turn left heading 270",
    "国航幺两三四，右转航向三两洞",
    "Lufthansa 431, contact tower 118.1",
    "南方3102，跑道36左，可以起飞",
    "Air France 882, runway 27, cleared to land",
    "海南7181，下到3600，修正海压1013",
    "Swiss 7, proceed direct DOGAR, reduce speed 220 knots",
    "Speedbird one two, descend flight level one two zero, reduce speed two five zero knots",
    "东方五四两四，下到拐五保持，联系北京幺两洞点三五",
    "Finnair 62, turn right heading 090, descend to 4000 feet, QNH 1008, cleared ILS approach runway 04",
    "国航1234，左转航向180，下到2400，减速到250，应答机3217，联系进近119.7",
    "Lufthansa 431, climb flight level 240, turn left heading 310, increase speed 290 knots, squawk 5531, "
    "contact radar 127.35",
)


class NoGpuError(Exception):
    """There is none for torch to use, which is no fault."""


def has_driver() -> bool:
    for driver in ("libcuda.so.1", "nvcuda.dll"):
        with suppress(OSError):
            return bool(ctypes.CDLL(driver))
    return False


def open_gpu(folder: ModelFolder) -> Runtime:
    """Torch is asked only where there is a driver, because importing it takes seconds and hundreds of megabytes."""
    if not has_driver():
        raise NoGpuError("there is no NVIDIA GPU with a driver")

    import torch

    if not torch.cuda.is_available():
        raise NoGpuError(f"torch {torch.__version__} finds no NVIDIA GPU")

    from agent.readback.torch_runtime import TorchRuntime

    return TorchRuntime(folder.network(), "cuda")

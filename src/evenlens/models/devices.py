"""Where a model runs and in what precision. torch is imported only when nothing else can answer."""

import os
import platform
import re
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from evenlens.errors import InputError, install_hint
from evenlens.models.cache.store import remembered

Item = TypeVar("Item")
Output = TypeVar("Output")

PRECISIONS = ("float32", "bfloat16", "float16")
_DRIVER_FILES = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd", "/dev/nvgpu")  # NVIDIA, WSL, ROCm, Jetson


def require_torch(purpose: str, also: Sequence[str] = ()) -> None:
    """Say how to install torch and transformers, and the modules in `also`, unless they are there."""
    if not all(find_spec(module) for module in ("torch", "transformers", *also)):
        raise InputError(f"{purpose} needs the 'torch' extra. {install_hint('torch')}")


def choose_device(name: str | None) -> str:
    """The device asked for, if it is there; with None, a GPU where there is one and otherwise "cpu"."""
    return _pick(name, _ask_torch)


def expected_device(name: str | None) -> str:
    """What `choose_device` gave on this machine before, so that a run from the cache need not import torch."""
    return _pick(name, _recall_gpus)


def best_precision(device: str, on_gpu: str = "float16") -> str:
    """`on_gpu` on a GPU, bfloat16 on a CPU that has it, otherwise float32. EVENLENS_PRECISION overrides."""
    asked = os.environ.get("EVENLENS_PRECISION")
    if asked and asked not in PRECISIONS:
        raise InputError(f"EVENLENS_PRECISION is {asked!r}. Set it to one of {', '.join(PRECISIONS)}, or unset it.")
    if asked:
        return asked
    if device != "cpu":
        return on_gpu
    return "bfloat16" if cpu_has_bfloat16() else "float32"


def cpu_has_bfloat16() -> bool:
    """Without these instructions bfloat16 is emulated, which is slower than float32."""
    info = Path("/proc/cpuinfo")
    return info.exists() and re.search(r"\b(avx512_bf16|amx_bf16)\b", info.read_text()) is not None


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU limit and OMP_NUM_THREADS."""
    from joblib import cpu_count

    cores = int(cpu_count())
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(asked))) if asked.isdecimal() else cores


def limit_torch_threads() -> None:
    """torch starts a thread for each of the machine's cores, and a container's CPU limit then stalls them all."""
    import torch

    if torch.get_num_threads() > (cores := usable_cores()):
        torch.set_num_threads(cores)


class ShrinkingBatch:
    """Runs work in batches of `size`, which is halved, for good, each time the device runs out of memory."""

    def __init__(self, size: int) -> None:
        self.size = size

    def map(self, work: Callable[[Sequence[Item]], Output], items: Sequence[Item]) -> list[Output]:
        """One output for each batch, in order."""
        outputs: list[Output] = []
        done = 0
        while done < len(items):
            batch = items[done : done + self.size]
            try:
                outputs.append(work(batch))
                done += len(batch)
            except RuntimeError as error:
                if not out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise InputError("The GPU ran out of memory on one item. Free it, or use --device cpu.") from error
                self.size = len(batch) // 2
        return outputs


def out_of_memory(error: RuntimeError) -> bool:
    """CUDA has an exception class for this, but MPS raises a plain RuntimeError. Both use these words."""
    return "out of memory" in str(error)


def _pick(name: str | None, find_gpus: Callable[[], list[str]]) -> str:
    if name is None:
        return next(iter(find_gpus()), "cpu").removesuffix(":0")
    wanted = name.strip().lower()
    if wanted == "cpu":
        return wanted
    if not re.fullmatch(r"mps|cuda(:\d+)?", wanted):
        raise InputError(f"--device {name} is not a device. Use cpu, cuda, cuda:N or mps.")
    require_torch(f"--device {name}")
    gpus = find_gpus()
    if wanted not in gpus and f"{wanted}:0" not in gpus:
        raise InputError(f"--device {name} is not available here. Use one of: {', '.join(['cpu', *gpus])}.")
    return wanted


def _may_have_gpu() -> bool:
    driver = sys.platform != "linux" or any(Path(file).exists() for file in _DRIVER_FILES)
    return driver and all(find_spec(module) for module in ("torch", "transformers"))


def _ask_torch() -> list[str]:
    if not _may_have_gpu():
        return []
    import torch

    if torch.cuda.is_available():
        return [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return ["mps"] if torch.backends.mps.is_available() else []


def _recall_gpus() -> list[str]:
    if not _may_have_gpu():
        return []
    driver = [Path(file).stat().st_ctime_ns for file in _DRIVER_FILES if Path(file).exists()]  # new at each boot
    machine = (platform.node(), version("torch"), os.environ.get("CUDA_VISIBLE_DEVICES"), driver)
    return remembered(f"gpus {machine}", _ask_torch)

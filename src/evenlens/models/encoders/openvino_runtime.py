"""OpenVINO, with its telemetry off, and safe to call from several threads.

Importing it reports to Google Analytics unless a file in the user's home opts out. When its telemetry package can't be
imported it falls back on a stub that does nothing, so that package is hidden for the length of the import.
"""

import sys
from collections.abc import Callable
from threading import Lock
from typing import Any

import numpy as np

from evenlens.models.devices import usable_cores

_TELEMETRY = "openvino_telemetry"

_hidden = _TELEMETRY not in sys.modules
if _hidden:
    sys.modules[_TELEMETRY] = None  # type: ignore[assignment]
try:
    import openvino as ov
    from openvino import opset13 as ops
finally:
    if _hidden:
        del sys.modules[_TELEMETRY]

__all__ = ["CompiledGraph", "ops", "ov"]

# The bindings set up C++ statics on first use, and let go of the GIL meanwhile. A second thread that reaches the same
# static waits for it while holding the GIL, and both stop for good. So they are entered by one thread at a time.
_BINDINGS = Lock()


class CompiledGraph:
    """The graph that `build` returns, compiled. Any number of threads may call it, and `lanes` calls run at once."""

    def __init__(self, build: Callable[[], Any], precision: str, lanes: int) -> None:
        settings = {
            "INFERENCE_PRECISION_HINT": {"bfloat16": "bf16", "float32": "f32"}[precision],
            "NUM_STREAMS": lanes,
            "INFERENCE_NUM_THREADS": usable_cores(),
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,  # two processes would pin themselves to the same cores
        }
        with _BINDINGS:
            self._compiled = ov.Core().compile_model(build(), "CPU", settings)

    def __call__(self, inputs: dict[str, np.ndarray]) -> np.ndarray:
        with _BINDINGS:
            request = self._compiled.create_infer_request()
            request.start_async(inputs)
        request.wait()
        with _BINDINGS:
            return request.get_output_tensor().data.copy()

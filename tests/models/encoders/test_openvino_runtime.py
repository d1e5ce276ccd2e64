"""OpenVINO's bindings deadlock when one thread calls them while another is in their one-time NumPy set-up."""

import subprocess
import sys

FIRST_CALLS = """
import builtins, threading, time
import numpy as np
from evenlens.models.encoders.openvino_runtime import CompiledGraph, ops, ov

def build():
    x = ops.parameter([-1], ov.Type.f32, name="x")
    return ov.Model([ops.relu(x)], [x])

def slow_import(name, *arguments, plain=builtins.__import__):
    # The set-up imports NumPy. A pause there makes sure that the other thread arrives meanwhile.
    if name == "numpy":
        time.sleep(0.2)
    return plain(name, *arguments)

def call():
    together.wait()
    sums.append(float(graph({"x": np.array([-1, 2], np.float32)}).sum()))

graph, together, sums = CompiledGraph(build, "float32", lanes=2), threading.Barrier(2), []
builtins.__import__ = slow_import
threads = [threading.Thread(target=call) for _ in range(2)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(sums)
"""


def test_two_threads_that_make_their_first_call_together_both_finish():
    done = subprocess.run([sys.executable, "-c", FIRST_CALLS], capture_output=True, text=True, timeout=90)
    assert done.stdout == "[2.0, 2.0]\n", done.stderr

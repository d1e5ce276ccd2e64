"""`evenlens serve` in a process of its own, with the planted encoder."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

PROGRAM = """
import sys, time
from planted import PlantedEncoder
from evenlens.server.serve import serve

class Slow(PlantedEncoder):
    def encode_texts(self, texts):
        time.sleep(1.5 if any(text.startswith("slow") for text in texts) else 0)
        return super().encode_texts([text if text.rstrip(".").split() else "dots" for text in texts])

serve(sys.argv[1], port=0, model=Slow(), max_queue=8, no_model=len(sys.argv) > 2)
"""
KEY = {"Authorization": "Bearer sesame"}


@contextmanager
def running(*arguments):
    variables = {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path]),
        "EVENLENS_API_KEY": "sesame",
    }
    command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        try:
            process.url = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
            wait_for(lambda: requests.get(f"{process.url}/ready").ok)
            yield process
        finally:
            process.kill()


def wait_for(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never came true")

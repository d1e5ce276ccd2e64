"""Run every benchmark, or those named, and print each figure beside its baseline. Keep the machine otherwise idle."""

import sys
from importlib import import_module

from harness import show

ALL = (
    "repairs",
    "intent",
    "scale",
    "ten_million",
    "encoding",
    "first_run",
    "captions",
    "alt_text",
    "check",
    "mentions",
    "rewriting",
    "identify",
    "databases",
    "serve",
    "watch",
    "cluster",
)

if __name__ == "__main__":
    for name in sys.argv[1:] or ALL:
        show(import_module(name).run())

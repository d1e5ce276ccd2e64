"""Keeping the model libraries' chatter off the terminal, and their telemetry off the network."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from evenlens.errors import EvenlensWarning


@contextmanager
def quiet() -> Iterator[None]:
    """No log lines or foreign warnings inside the block. The caller's settings come back afterwards."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    silenced = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("default", EvenlensWarning)
            yield
    finally:
        logging.disable(silenced)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """`quiet`, and no "Loading weights" bar. Imports transformers."""
    with quiet():
        from transformers.utils.logging import set_tqdm_hook

        previous = set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))
        try:
            yield
        finally:
            set_tqdm_hook(previous)

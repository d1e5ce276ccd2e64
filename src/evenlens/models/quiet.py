"""Keeping the model libraries' chatter off the terminal, and their telemetry off the network."""

import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

from evenlens.errors import EvenlensWarning, InputError

_lock, _restore, _blocks = Lock(), ExitStack(), 0


@contextmanager
def quiet() -> Iterator[None]:
    """No log lines or foreign warnings inside the block. The caller's settings come back once no thread is in one."""
    global _blocks
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with _lock:
        if not _blocks:
            _restore.callback(logging.disable, logging.root.manager.disable)
            _restore.enter_context(warnings.catch_warnings())
            logging.disable(logging.ERROR)
        warnings.simplefilter("ignore")
        warnings.simplefilter("default", EvenlensWarning)
        _blocks += 1
    try:
        yield
    finally:
        with _lock:
            _blocks -= 1
            if not _blocks:
                _restore.close()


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


@contextmanager
def as_input_error(refusal: Callable[[str], InputError]) -> Iterator[None]:
    """Load quietly. What a library raises about a model's files, which can be nearly anything, becomes a reason."""
    try:
        with quiet():
            yield
    except InputError:
        raise
    except Exception as error:
        raise refusal(" ".join(str(error).split())[:300].rstrip(".") or type(error).__name__) from error


@contextmanager
def muted() -> Iterator[None]:
    """Drop what is written to the terminal inside the block, by compiled code too."""
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        _redirect(dict.fromkeys(saved, nowhere))
        yield
    finally:
        _redirect(saved)
        for descriptor in (nowhere, *saved.values()):
            os.close(descriptor)


def _redirect(targets: dict[int, int]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    for stream, target in targets.items():
        os.dup2(target, stream)

"""Where evenlens keeps what it can make or fetch again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(kind: str) -> Path:
    """The folder for one kind of cached file, under $EVENLENS_CACHE or the user's cache. It may not exist yet."""
    return Path(os.environ.get("EVENLENS_CACHE") or user_cache_path("evenlens")).expanduser() / kind

"""When two things that people typed are the same thing, and how to list them in a message."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

from evenlens.masking import mask

# Word processors curl apostrophes and lengthen dashes; web pages and old exports leave invisible characters.
_PLAIN = str.maketrans("‘’“”‐‑–—−", "''\"\"-----", "\0\u200b\ufeff")


def tidy(text: str) -> str:
    """Composed accents, single spaces and none at the ends."""
    return " ".join(unicodedata.normalize("NFC", text.replace("\0", "")).split())


def label_key(text: str) -> str:
    """Equal for labels and words that differ only in case, spacing or typography."""
    return tidy(unicodedata.normalize("NFKC", text).translate(_PLAIN)).casefold()


def column_key(name: str) -> str:
    """Equal for "Image ID", "image_id" and "imageId"."""
    return re.sub(r"[\s_-]+", "", label_key(name))


def quoted(text: object, width: int = 60) -> str:
    shown = mask(str(text))  # first, since a secret that is cut short is no longer known
    return repr(shown if len(shown) <= width else shown[: width - 1] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int = 12, width: int = 60) -> str:
    shown = [quoted(item, width) for item in islice(items, most + 1)]
    return (", ".join(shown[:most]) or "none") + (", …" if len(shown) > most else "")

"""Flickr token files, whose lines are `photo.jpg#0<TAB>caption`."""

import re
from functools import partial
from pathlib import Path

from evenlens.data.pages.spans import Located, Span, Syntax
from evenlens.data.tables.headerless import numbered_lines, title_note
from evenlens.data.text import read_text, suffix_of
from evenlens.errors import InputError

ONE_LINE = Syntax(encode=lambda text: re.sub(r"[\r\n\t]+", " ", text))
FLICKR_SUFFIXES = (".token", ".txt", ".tsv")
FLICKR_LINE = re.compile(
    r"""(?<![^\r\n]) [ "]* (?P<file>[^\t\r\n,;"#]*[^\s,;"#]) \#\d+ "? (?:[ ]*\t | [ ] | (?![^\r\n]))
    (?P<caption>[^\t\r\n]*)""",
    re.VERBOSE,
)
# Lines of one cell each, above a line that is plainly Flickr's. A header has more cells, and makes the file a table.
_TITLE = re.compile(r"(?:[^\t\r\n]++\t*+[\r\n]\s*+){1,10}?(?=[^\t\r\n#]+\.\w+#\d+\t)")


def is_flickr(text: str) -> bool:
    return bool(FLICKR_LINE.match(text.lstrip()) or _TITLE.match(text.lstrip()))


def flickr_text(path: Path) -> str | None:
    """The content of a Flickr token file. None for any other file."""
    if suffix_of(path) not in FLICKR_SUFFIXES:
        return None
    text = read_text(path)
    return text if is_flickr(text) else None


def flickr_captions(document: Span, name: str) -> tuple[list[tuple[str, str, str]], tuple[str, ...]]:
    """Each caption's place in the file, image and text, and a note that names any title lines passed over."""
    captions: list[tuple[str, str, str]] = []
    title, starts = [], document.line_starts()
    for number, line in numbered_lines(document.text):
        if match := FLICKR_LINE.match(document.text, starts[number - 1]):
            caption = Located(match["caption"].strip(), partial(document.part, *match.span("caption"), ONE_LINE))
            captions.append((f"{name}, line {number}", match["file"], caption))
        elif captions:
            raise InputError(f"{name}, line {number} is not of the form photo.jpg#0<TAB>caption. Mend or remove it.")
        else:
            title.append(line)
    return captions, title_note(name, title)

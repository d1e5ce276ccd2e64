"""What is taken out of text on its way out: secrets from every output, and local paths from results and reports."""

import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

HIDDEN = "***"

# A password may hold "/" or "@", so it runs to the last "@"; but "host:8000/logo@2x.png" has none.
_LOGIN = re.compile(
    r"(?<=\w\w:)(/+)(?:[^\s:/@?#]*:(?!\d{1,5}/[^\s@]*@\dx\.)\S*|(?<=//)[^\s:/@?#]{20,})(?=@)",
)
_PARAMETER = re.compile(r"""((?:[?&;#]|%3F|%26)(?:amp;)?)([\w.-]+)(=|%3D)([^\s&#;'"<>]*[^\s&#;'"<>.,:)])""", re.I)
_SECRET_NAME = re.compile(
    r"sig($|nat)|(^|[-_])sign$|token|secret|pass(w|$)|pwd|credential|auth($|[^o]|oriz)|hmac|hash|md5|policy|jwt|session|"
    r"key(id|$)|key-pair|accessid|^(s|st|oh|hm|code|verify|hdnts|sas)$",
    re.I,
)
_ID_NAME = re.compile(r"id$|file|image|photo|name|path|table|collection|column", re.I)
_RANDOM_LOOKING = re.compile(r"(?=.*\d)(?=.*[a-z])[\w+%=~-]{24,}", re.I)
_SECRETS = re.compile(
    r"""((?:password|pwd|api[-_]?key|accountkey)=)(?:'[^']+'|[^\s&;'"]+)"""  # connection strings
    r"|(\bBearer )(?=\S*\d)[\w.~+/=-]{12,}"
    r"|(/s--)[\w-]{8,}(?=--/)"  # Cloudinary signs in the path
    r"|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+",  # a JSON web token
    re.I,
)
_PATH_START = re.compile(r"""(?:(?<![^\s'"`(\[=,])|(?<=file://))(?:/(?!/)|[A-Za-z]:[\\/])""")
_FOLDER = re.compile(r"[^\\/\n]{1,255}[\\/]+")
_HOME = re.compile(r"(?:/home/|/Users/|[A-Za-z]:[\\/]Users[\\/])[^\\/\s]+(?=[\\/])")


def mask(text: str) -> str:
    """The text with the logins, signatures and tokens of any address hidden."""
    if "@" in text:
        text = _LOGIN.sub(rf"\1{HIDDEN}", text)
    if "=" in text or "%" in text:
        text = _PARAMETER.sub(_masked_parameter, text)
    return _SECRETS.sub(lambda match: f"{match[1] or match[2] or match[3] or ''}{HIDDEN}", text)


def _masked_parameter(match: re.Match[str]) -> str:
    mark, name, equals, value = match.groups()
    if _SECRET_NAME.search(name) or (_RANDOM_LOOKING.fullmatch(value) and not _ID_NAME.search(name)):
        return f"{mark}{name}{equals}{HIDDEN}"
    return f"{mark}{name}{equals}{_PARAMETER.sub(_masked_parameter, value)}"  # an address inside an address


def without_local_paths(text: str, is_folder: Callable[[str], bool] = os.path.isdir) -> str:
    """The text with each absolute path made relative to the working or home folder, or cut to its last folder.

    A path is known by its folders, which exist: "/img/2024/a.jpg" in a web page is none.
    """
    pieces, done = [], 0
    for start in _PATH_START.finditer(text):
        if start.start() < done:
            continue
        end = start.end()
        while (folder := _FOLDER.match(text, end)) and is_folder(text[start.start() : folder.end()]):
            end = folder.end()
        short = _shortened(Path(text[start.start() : end]))
        if short is None or short.startswith("…"):
            if home := _HOME.match(text, start.start()):  # perhaps another machine's
                short, end = "~", home.end()
            elif short is None:
                continue
        pieces += [text[done : start.start()], short]
        done = end
    return "".join(pieces) + text[done:]


def _shortened(folder: Path) -> str | None:
    for base, mark in ((Path.cwd(), ""), (Path.home(), "~/")):
        if len(base.parts) > 1 and folder.is_relative_to(base):
            return mark + "".join(f"{part}/" for part in folder.relative_to(base).parts)
    return f"…/{folder.name}/" if len(folder.parts) > 2 else None


def _runnable(command: str) -> str:
    here = re.escape(f"{Path.cwd()}{os.sep}")
    return re.sub(rf"(?<=[\s'=]){here}(?=\w)", "", mask(command)) if len(Path.cwd().parts) > 1 else mask(command)


def masked(content: Any, local: bool = False, runnable: tuple[str, ...] = ()) -> Any:
    """JSON-like content with every text masked and, unless it stays `local`, with no local path.

    Texts that differed still differ, so ids stay ids. Commands under the keys `runnable` keep the paths that lie
    outside the working folder.
    """
    originals: dict[str, list[str]] = {}
    is_folder = cache(os.path.isdir)

    @cache
    def shown(text: str) -> str:
        safe = mask(text) if local else without_local_paths(mask(text), is_folder)
        if safe == text:
            return text
        alike = originals.setdefault(safe, [])
        alike.append(text)
        return safe if len(alike) == 1 else f"{safe} ({len(alike)})"

    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {
                walk(key): _runnable(inner) if key in runnable and isinstance(inner, str) else walk(inner)
                for key, inner in value.items()
            }
        if isinstance(value, list | tuple):
            return [walk(inner) for inner in value]
        return shown(value) if isinstance(value, str) else value

    return walk(content)

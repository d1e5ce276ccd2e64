"""The house style, from --style or [tool.evenlens], and what it and a review's decisions make of each text."""

import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from evenlens.captions.neutral import Finding, Rewrite, Rewriter
from evenlens.data.pages.names import language_code
from evenlens.data.pages.templates import FIELD
from evenlens.data.spelling import listed
from evenlens.data.text import read_json, read_text, suffix_of
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.text.detect import language_for
from evenlens.text.language import LANGUAGES
from evenlens.text.markup import differences
from evenlens.text.style import Style

_STYLE_KEYS = ("strip", "keep", "replace", "people")
_TEXT_KEYS = ("lang", "column", "review", "baseline")
_FILES = ("evenlens.toml", ".evenlens.toml", "pyproject.toml")


@dataclass(frozen=True)
class HouseStyle:
    """`lang` is that of texts whose page declares none. Paths and `exclude` start from the folder of the file."""

    style: Style = field(default_factory=Style)
    lang: str = "en"
    column: str | None = None
    exclude: Sequence[str] = ()
    review: Path | None = None
    baseline: Path | None = None
    path: Path | None = None
    names_kinds: bool = False  # whether anyone chose `style.strip`

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"The house style is that of {os.path.relpath(self.path)}.",) if self.path else ()

    def corrections(self) -> Mapping[str, str]:
        """The decisions of the review sheet that the style names."""
        if not self.review:
            return {}
        from evenlens.data.captions.review import read_review

        return read_review(self.review).corrections


def house_style(
    given: StrPath | Mapping[str, Any] | None,
    near: Iterable[Any] = (),
    *,
    lang: str | None = None,
    strip: Sequence[str] | None = None,
    words: Mapping[str, str] | None = None,
) -> HouseStyle:
    """The style that is given, or else the nearest above the first path in `near` or the working folder.

    The keywords are flags, which come before the file.
    """
    if isinstance(given, Mapping):
        path, settings = None, dict(given)
    else:
        path = _nearest(near) if given is None else Path(given)
        settings = (_settings(path) if path else None) or {}
    try:
        house = _from_settings(settings, path)
    except InputError as error:
        raise InputError(f"{path or 'The style'}: {error}") from error
    keep = [phrase for phrase in house.style.keep if phrase not in (words or {})]
    style = Style(strip or house.style.strip, keep, {**house.style.replace, **(words or {})}, house.style.people)
    if lang and language_code(lang) not in LANGUAGES:
        raise InputError(f"There are no rules for the language {lang!r}. Choose {' or '.join(LANGUAGES)}.")
    if not style.strip and not style.replace:
        raise InputError("'strip' names no kind, so nothing could be found. Name one, such as gender.")
    return replace(
        house, style=style, lang=language_code(lang) or house.lang, names_kinds=bool(strip) or "strip" in settings
    )


def _nearest(near: Iterable[Any]) -> Path | None:
    starts = [Path(one).resolve() for one in near if isinstance(one, str | os.PathLike) and os.path.lexists(one)][:1]
    for start in (*starts, Path.cwd()):
        for folder in (start, *start.parents):
            for path in (folder / name for name in _FILES):
                may_hold = os.access(path, os.R_OK) and (path.name != "pyproject.toml" or "evenlens" in read_text(path))
                if may_hold and _settings(path, optional=True) is not None:
                    return path
            if os.path.lexists(folder / ".git"):
                break
    return None


def _settings(path: Path, *, optional: bool = False) -> dict[str, Any] | None:
    try:
        if suffix_of(path) in (".yaml", ".yml"):
            import yaml

            try:
                content = yaml.safe_load(read_text(path)) or {}
            except yaml.YAMLError as error:
                raise InputError(f"{path} is not valid YAML: {error}") from error
        else:
            content = read_json(path) if suffix_of(path) == ".json" else tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it.") from error
    if isinstance(content, dict) and (isinstance(content.get("tool"), dict) or path.name == "pyproject.toml"):
        content = content.get("tool", {}).get("evenlens")
    if not isinstance(content, dict) and not optional:
        raise InputError(f"{path} holds no house style. Give it a table [tool.evenlens], or its keys alone.")
    return content


def _from_settings(settings: dict[str, Any], path: Path | None) -> HouseStyle:
    if unknown := sorted(map(str, settings.keys() - {*_STYLE_KEYS, *_TEXT_KEYS, "exclude"})):
        raise InputError(
            f"{listed(unknown)} is no setting. They are: {', '.join((*_STYLE_KEYS, *_TEXT_KEYS))}, exclude."
        )
    exclude = settings.get("exclude", [])
    exclude = exclude if isinstance(exclude, list | tuple) else [exclude]
    for name, value in (
        *((name, settings.get(name, "")) for name in _TEXT_KEYS),
        *(("exclude", one) for one in exclude),
    ):
        if not isinstance(value, str):
            raise InputError(f"{name} takes text in quotes, not {value!r}.")
    folder = path.parent if path else Path()
    review, baseline = (folder / settings[name] if settings.get(name) else None for name in ("review", "baseline"))
    style = Style(**{name: settings[name] for name in _STYLE_KEYS if name in settings})
    lang = language_code(settings.get("lang")) or "en"
    return HouseStyle(style, lang, settings.get("column"), exclude, review, baseline, path)


def language_of(text: str, declared: str) -> str | None:
    """The language to read a text in, or None if it is to be counted as unread."""
    if not any(map(str.isalpha, text)):
        return LANGUAGES[0]
    return language_for(text, declared) if declared in LANGUAGES else None


class Editor:
    """Rewrites by a house style, with a review's `corrections` first. A text that is itself a correction stays."""

    def __init__(self, house: HouseStyle, corrections: Mapping[str, str] | None = None) -> None:
        self.house, self.corrections = house, corrections or {}
        self._settled = {" ".join(text.split()) for text in self.corrections.values()}
        self._rewriter = cache(self._new_rewriter)
        self.rewrite = lru_cache(2**14)(self._rewrite)
        self.findings = lru_cache(2**14)(self._findings)
        self.language = lru_cache(2**14)(self._language)

    def _new_rewriter(self, lang: str, ignored: Set[str]) -> Rewriter:
        style = self.house.style
        strip = [kind for kind in style.strip if kind not in ignored]
        return Rewriter(replace(style, strip=strip, replace={} if "style" in ignored else style.replace), lang)

    def _language(self, text: str, declared: str | None) -> str | None:
        return language_of(text, declared or self.house.lang)

    def decision(self, text: str) -> str | None:
        """What the review says that this text is to be."""
        key = " ".join(text.split())
        if (new := self.corrections.get(key)) is None:
            return text if key in self._settled else None
        return text if " ".join(new.split()) == key else new

    def _findings(self, text: str, declared: str | None, ignored: Set[str] = frozenset()) -> list[Finding]:
        lang = self.language(text, declared)
        return self._rewriter(lang, ignored).findings(text) if lang else []

    def _rewrite(self, text: str, declared: str | None, ignored: Set[str] = frozenset()) -> Rewrite:
        if (new := self.decision(text)) is not None:
            return Rewrite(new, differences(text, new))
        if not (lang := self.language(text, declared)):
            return Rewrite(text, flags=("It is in a language that evenlens has no rules for, so it is unchanged.",))
        rewrite = self._rewriter(lang, ignored).rewrite(text)
        if rewrite.changes and FIELD.findall(rewrite.text) != FIELD.findall(text):
            return Rewrite(text, flags=(*rewrite.flags, "The rewrite would change a template's field."))
        return rewrite

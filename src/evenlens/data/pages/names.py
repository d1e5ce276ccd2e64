"""What the name of a column, key or attribute says: that it holds alt text, a picture or a language."""

import re
from collections.abc import Mapping
from functools import lru_cache

from evenlens.data.spelling import column_key

PICTURE_NAMES = (
    *("src", "image_src", "image_url", "file", "file_name", "image", "img", "photo", "SourceFile", "path", "url"),
    *("data-src", "srcset", "href", "image_id", "id"),
)
LANGUAGE_NAMES = ("lang", "xml:lang", "language", "locale", "language_code")
MAY_NAME_ALT = re.compile(r"[Aa](?:[Ll][Tt](?![a-z])|lttext|lternat(?:ive|e|ivo)[ _-]?(?:[Tt]ext|\b))")
PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|gif|svg|webp|avif|bmp)\b|^https?://", re.IGNORECASE)
_ALT_NAME = re.compile(
    r"""(?P<stem>.*?) \b (?: (?:img|image)?alt(?:text)? | alternat(?:ive|e|iv)[ ]?text | text[oe][ ]alternati(?:vo|f) )
    (?: [ ](?:texts?|txt|tag|attr|attribute|accessibility|description|value|\d+|seo|old|new)
    | [ ](?:for|of|da|de)(?:[ ](?:the|la))?[ ](?:image[mn]?|photo|foto) )* (?: [ ](?P<lang>[a-z ]{2,5}) )?""",
    re.VERBOSE,
)
_LANGUAGE_CODE = re.compile(
    r"(?:ar|bg|ca|cs|cy|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|it|ja|ko|lt|lv|nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv|th|tr|uk"
    r"|vi|zh)(?:[ _-][A-Za-z]{2})?"
)
_LANGUAGES = {"english": "en", "eng": "en", "portuguese": "pt", "português": "pt", "por": "pt"}


@lru_cache(maxsize=4096)
def _alt_name(name: str) -> re.Match[str] | None:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name[:200])
    match = _ALT_NAME.fullmatch(" ".join(words).lower())
    return match if match and (not match["lang"] or is_language_code(match["lang"])) else None


def is_alt_name(name: str) -> bool:
    """True of alt, imageAlt, "Image Alt Text" and alt_pt, and not of alt_title or altitude."""
    return _alt_name(name) is not None


def holds_alt(tag: str, name: str, values: Mapping[str, str]) -> bool:
    """Whether an attribute of this tag, which has these `values`, is alt text."""
    if name.lower() == "content":
        return (_first(values, ("property", "name")) or "").lower().endswith("image:alt")
    if name.lower() == "aria-label":
        return (_first(values, ("role",)) or tag).lower() in ("img", "image", "svg")
    return is_alt_name(name) and not name.startswith(("data-", "@", "v-on", "on:", "("))


def is_language_code(name: str) -> bool:
    return _LANGUAGE_CODE.fullmatch(name) is not None


def language_code(declared: str | None) -> str | None:
    """ "pt" for "pt-BR". None for a template's field, a blank, or a code that says that the language is unknown."""
    match = re.fullmatch(r"([^\W\d_]{2,})(?:[-_][\w-]+| \(.*\))?", (declared or "").strip().lower())
    return _LANGUAGES.get(match[1], match[1]) if match and match[1] not in ("und", "mul", "zxx", "null") else None


def language_in(values: Mapping[str, str], name: str = "") -> str | None:
    """The language that an alt text's name gives, as alt_pt does, or else one of the values beside it."""
    match = _alt_name(name)
    return match["lang"][:2] if match and match["lang"] else language_code(_first(values, LANGUAGE_NAMES))


def picture_in(values: Mapping[str, str], name: str = "") -> str | None:
    """The picture among the values beside an alt text. That of hero_alt is hero, where there is one."""
    stem = match["stem"] if (match := _alt_name(name)) else ""
    return _first(values, (*((f"{stem}src", f"{stem}url", stem) if stem else ()), *PICTURE_NAMES))


def _first(values: Mapping[str, str], names: tuple[str, ...]) -> str | None:
    by_key = {_key(name): value for name, value in values.items()}
    return next(filter(None, (by_key.get(_key(name), "").strip() for name in names)), None)


_key = lru_cache(maxsize=4096)(column_key)

"""The escapes of HTML and of quoted strings, which several kinds of file share."""

import html
import re
from functools import cache, lru_cache, partial

from evenlens.data.pages.spans import Span, Syntax

ENTITY = r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_BACKSLASH = (
    r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,5}\}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}"
    r"|x[0-9a-fA-F]{2}|\r?\n[ \t]*|.)"
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_LEGACY_CHARSET = re.compile(r"""(?:charset|encoding) ?= ?["']?(?!utf-?8)\w""", re.IGNORECASE)
_CDATA = Syntax(re.compile(r"\]\]><!\[CDATA\["), lambda _: "", lambda text: text.replace("]]>", "]]]]><![CDATA[>"))
FOLD = r"(?<![ \t])[ \t]*\r?\n\s*"  # a line break that reads as a space


def declares_legacy_charset(text: str) -> bool:
    return _declares_legacy_charset(text[:2000])


@lru_cache(maxsize=1)
def _declares_legacy_charset(head: str) -> bool:
    return _LEGACY_CHARSET.search(head) is not None


@cache
def attribute(quote: str, ascii_only: bool = False) -> Syntax:
    """An HTML attribute's value between these quotes, or between none."""

    def encode(text: str) -> str:
        text = html.escape(text, quote=False).replace("{", "&#123;").replace("}", "&#125;")  # or a template runs them
        text = text.replace("'", "&#39;") if quote == "'" else text.replace('"', "&quot;")
        return text.encode("ascii", "xmlcharrefreplace").decode() if ascii_only else text

    def requote(_: str, edited: str, __: str) -> str:
        return f'"{edited}"' if not edited or re.search(r"[\s'=`]", edited) else edited

    return Syntax(re.compile(f"{ENTITY}|{FOLD}"), _entity_or_space, encode, None if quote else requote)


def xml_content(document: Span, start: int, end: int) -> Span:
    """The text of an element whose content lies between these offsets."""
    content = document.part(start, end).trimmed()
    if content.text.startswith("<![CDATA[") and content.text.endswith("]]>"):
        return content.part(len("<![CDATA["), len(content.text) - len("]]>"), _CDATA).trimmed()
    return content.part(0, len(content.text), _escaped_text(declares_legacy_charset(document.root.text))).trimmed()


@cache
def _escaped_text(ascii_only: bool) -> Syntax:
    return Syntax(re.compile(ENTITY), html.unescape, attribute('"', ascii_only).encode)


def _entity_or_space(escape: str) -> str:
    return html.unescape(escape) if escape[0] == "&" else " "


@cache
def string(quote: str, ascii_only: bool = False, folds: bool = False) -> Syntax:
    """The inside of a string of JSON, JavaScript, Python or YAML. In YAML, a line break `folds` to a space."""
    return Syntax(re.compile(_BACKSLASH + f"|{FOLD}" * folds), _unescaped, partial(_escaped, quote, ascii_only))


def _unescaped(escape: str) -> str:
    if escape[0] != "\\" or escape[1] in "\r\n":
        return "" if escape[0] == "\\" else " "
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    halves = "".join(chr(int(digits, 16)) for digits in re.findall(r"[0-9a-fA-F]+", escape))
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _escaped(quote: str, ascii_only: bool, text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        if match[0] in f"\\{quote}$":
            return f"\\{match[0]}"
        units = match[0].encode("utf-16-be", "surrogatepass").hex()
        return {"\n": r"\n", "\r": r"\r", "\t": r"\t"}.get(match[0]) or re.sub("(....)", r"\\u\1", units)

    return re.sub(rf"[\\{quote}\x00-\x1f]" + r"|\$" * (quote == "`") + r"|[^\x00-\x7f]" * ascii_only, escape, text)

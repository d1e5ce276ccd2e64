"""Alt text in Markdown and MDX: inline and reference images, and the HTML and template tags among them."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyromark

from evenlens.data.pages.html import html_alt_texts, read_markup
from evenlens.data.pages.names import PICTURE_FILE
from evenlens.data.pages.scripts import script_alt_texts
from evenlens.data.pages.spans import AltText, Span, Syntax, blanked, one_byte_each
from evenlens.data.pages.syntaxes import ENTITY, FOLD
from evenlens.data.pages.templates import argument_alt_texts, without_comments, without_fields
from evenlens.errors import InputError

MAX_DEPTH = 200
_OPTIONS = pyromark.Options.ENABLE_FOOTNOTES
_ESCAPES = rf"\\[!-/:-@\[-`{{-~]|{ENTITY}|(?<![ \t])[ \t]*\r?\n[ \t>]*"
_FENCED = re.compile(r"^[ \t]*(```+|~~~+)[^`\n]*\n(?:(?![ \t]*\1).*\n)*+[ \t]*\1", re.MULTILINE)
_NO_TAG = re.compile(r"\\<|(?<!\{\{)<(?![A-Za-z][\w.:-]*\s+[\w:@\[\]-]+\s*=|[%?])")
_EXPORT = re.compile(r"^export (?:const|let|default|function) (?:[^\S\n]*+\S.*+\n?|\s*\n(?=[ \t]+\S|[}\])]))++", re.M)
_ADMONITION = re.compile(r"^(?:!!!|\?\?\?\+?|===\+?) .*\n(?:(?: {4}.*|[ \t\r]*)(?:\n|\Z))++", re.MULTILINE)  # MkDocs's
_NOT_MARKDOWN = re.compile(r"<(pre|code)\b(?:(?!</?\1\b).)*+</\1>|^\[(?://|comment)\]: (?:#|<>) [^\n]*", re.M | re.S)
_OBSIDIAN = re.compile(r"!\[\[(?P<picture>[^\[\]|\n]+?)\\?\|(?P<alt>[^\[\]|\n]+?)(?:\\?\|[^\[\]\n]*)?\]\]")
_ATTRIBUTES = re.compile(r"(?:(?<=[)\]])|:[\w-]++)\{(?![{%])[^{}]*+\}")  # of kramdown, Pandoc and directives
_DIRECTIVE = re.compile(  # MyST's
    r"^[ \t]*[`:]{3,}\{(?:image|figure)\}(?P<picture>.*)\n(?:[ \t]*:(?!alt:)[\w-]+:.*\n)*+"
    r"(?P<indent>[ \t]*):alt:(?P<alt>.*(?:\n(?P=indent)[ \t]+\S.*)*)",
    re.MULTILINE,
)
_INDENT = re.compile(r"^(?: {4}| {0,3}\t)[ \t]*(?=\S)", re.MULTILINE)


def _decoded(escape: str) -> str:
    return {"\\": escape[1:], "&": html.unescape(escape), "]": ""}.get(escape[0], " ")


def _encoded(text: str) -> str:
    return re.sub(r"[\\\[\]*_`<>&|{}]", r"\\\g<0>", re.sub(r"[\r\n]+", " ", text))


def _with_label(_: str, edited: str, old: str) -> str:
    return f"{edited.removesuffix('[]')}[{old.removesuffix('[]')}"


_ALT = Syntax(re.compile(_ESCAPES), _decoded, _encoded)
# In ![text] and ![text][], the alt text is also the name of the reference, which an edit must go on giving.
_ALT_AS_LABEL = replace(_ALT, escapes=re.compile(rf"{_ESCAPES}|\](?:\[\])?\Z"), requote=_with_label)
_NO_ESCAPES = Syntax(re.compile(FOLD), lambda _: " ", lambda text: re.sub(r"[\r\n|\[\]]+", " ", text))


def markdown_alt_texts(page: Span, *, mdx: bool = False) -> list[AltText]:
    """Images inside a block of HTML count too: MDX and kramdown draw them."""
    text = without_comments(without_code(page.text, mdx))
    exports = [export.span() for export in _EXPORT.finditer(text)] if mdx else []
    text = blanked(text, exports)
    markup = read_markup(page, text, components=mdx)
    texts = markup.texts + [one for at in exports for one in script_alt_texts(page.part(*at), html_alt_texts)]
    if "![" in text or "alt=" in text:
        text = blanked(text, markup.hidden)
        text = blanked(text, (match.span() for match in _NOT_MARKDOWN.finditer(text)), "x")
        text = blanked(without_fields(text), markup.tags, "x")
        embeds = [embed for embed in _OBSIDIAN.finditer(text) if PICTURE_FILE.search(embed["picture"])]
        texts += (_unescaped(page, embed) for embed in embeds if not re.fullmatch(r"[\dx ]+", embed["alt"]))
        text = blanked(text, (embed.span() for embed in embeds), "x")
        texts += _images(page, _INDENT.sub(lambda indent: "x" * len(indent[0]), text))
        texts += (one for braces in _ATTRIBUTES.finditer(text) for one in argument_alt_texts(page.part(*braces.span())))
    if ":alt:" in page.text:
        texts += (_unescaped(page, directive) for directive in _DIRECTIVE.finditer(blanked(text, markup.hidden)))
    return sorted(texts, key=lambda one: one.span.offset())


def _unescaped(page: Span, image: re.Match[str]) -> AltText:
    alt = page.part(*image.span("alt"), _NO_ESCAPES).trimmed()
    return AltText(alt, image["picture"].strip(), element=page.part(*image.span()))


def without_code(text: str, mdx: bool) -> str:
    """The text with its code blanked, and each "<" that opens no tag. MDX has no indented code."""
    blocks, spans, depth = [], [], 0
    quoted = _ADMONITION.sub(lambda block: block[0].replace("\n    ", "\n   >"), one_byte_each(text))
    for event, at in pyromark.events_with_range(quoted, options=_OPTIONS, merge_text=True):
        start, end = at["start"], at["end"]
        match event:
            case {"Start": {"CodeBlock": kind}} if kind != "Indented" or not mdx:
                blocks += [] if _DIRECTIVE.match(text, start) else [(start, end)]
            case {"Code": _}:
                spans.append((start, end))
            case {"Text": prose} if "<" in str(prose):
                start -= text[start - 1 : start] == "\\"
                spans += (mark.span() for mark in _NO_TAG.finditer(text, start, end + 200) if mark.start() < end)
        depth += ("Start" in event) - ("End" in event)
        if depth > MAX_DEPTH:
            raise InputError(f"its Markdown is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")
    text = blanked(blanked(text, spans, "x"), blocks)
    fences = _FENCED.finditer(text)  # those within HTML or a component
    return blanked(text, (fence.span() for fence in fences if not _DIRECTIVE.match(fence[0])))


def _images(page: Span, text: str) -> Iterator[AltText]:
    def resolve(link: Any) -> tuple[str, str] | None:
        """Another file may define the reference, and some sites allow spaces in an address."""
        return ("", "") if link["link_type"] == "Reference" or text.startswith("(", link["span"]["end"]) else None

    image: Any = {}
    depth = last = 0
    events = pyromark.events_with_range(one_byte_each(text), options=_OPTIONS, broken_link_callback=resolve)
    for event, at in events:
        match event:
            case {"Start": {"Image": link}} if not depth:
                depth, image, last, kind, address = 1, at, at["start"] + 2, link["link_type"], link["dest_url"]
                continue
            case {"Start": {"Image": _}}:
                depth += 1
            case {"End": "Image"}:
                depth -= 1
                if not depth:
                    yield _image(page, image["start"], text.index("]", last), image["end"], kind, address)
        last = max(last, at["end"]) if depth else last


def _image(page: Span, start: int, bracket: int, end: int, kind: str, address: str) -> AltText:
    if kind in ("Shortcut", "Collapsed"):
        end = bracket + (3 if kind == "Collapsed" else 1)
        alt = page.part(start + 2, end, _ALT_AS_LABEL)
    else:
        alt = page.part(start + 2, bracket, _ALT)
    if kind == "Inline":
        address = re.sub(r"""\s+["'][^"']*["']$""", "", page.text[bracket + 2 : end - 1].strip()).strip("<>")
    return AltText(alt.trimmed(), address or None, element=page.part(start, end))

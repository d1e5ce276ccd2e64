"""Alt text in HTML, in its templates, and in the components of Vue, Svelte, Astro and MDX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html.parser import HTMLParser

from evenlens.data.pages.names import MAY_NAME_ALT, holds_alt, language_code, language_in, picture_in
from evenlens.data.pages.scripts import expression_alt_texts, script_alt_texts
from evenlens.data.pages.spans import AltText, Span, blanked
from evenlens.data.pages.syntaxes import attribute, declares_legacy_charset, xml_content
from evenlens.data.pages.templates import (
    FIELD,
    argument_alt_texts,
    default_alt_texts,
    tag_alt_texts,
    without_comments,
    without_fields,
)
from evenlens.errors import InputError

MAX_DEPTH = 10_000
MAY_HOLD_ALT = re.compile(rf"{MAY_NAME_ALT.pattern}|(?i:aria-label)|<svg|\{{[{{%]")
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""")
_BOUND = re.compile(r"(?:v-bind:|x-bind:|:)([\w-]+)|\[(?:attr\.)?([\w-]+)\]")
_BRACES = re.compile(r"(?<=\w=)\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\}")
_PUG = re.compile(r"""<template\s+lang=["']?(?:pug|jade)""")
_SET_BY_SCRIPT = re.compile(r"""\balt\\?["']?\s*[:=]\s*\\?["'`][^"'`\\]""")
_VOID = frozenset(("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"))
_UNCLOSED = frozenset(("p", "li", "dt", "dd", "td", "th", "tr", "option"))  # the next one closes it


@dataclass(frozen=True)
class Markup:
    """The alt texts of some HTML, the ranges of its tags, and those of its comments, scripts and styles."""

    texts: list[AltText]
    tags: list[tuple[int, int]]
    hidden: list[tuple[int, int]]


def html_alt_texts(page: Span, *, components: bool = False) -> list[AltText]:
    return read_markup(page, without_comments(page.text), components=components).texts if page.text else []


def read_markup(page: Span, text: str, *, components: bool = False) -> Markup:
    """`text` is the page's, with what is not shown blanked. With `components`, a prop may be code in braces."""
    if components and _PUG.search(text):
        raise InputError("its template is in Pug, which evenlens does not read. Exclude it, and check the built site.")
    parser = _Parser(page, components)
    parser.read(without_fields(_BRACES.sub(lambda code: "x" * len(code[0]), text) if components else text))
    texts = {one.span.offset(): one for one in tag_alt_texts(page, blanked(text, parser.hidden))}
    texts = {at: replace(one, lang=parser.page_lang) for at, one in texts.items()}
    texts |= {one.span.offset(): one for one in parser.texts}
    return Markup([texts[at] for at in sorted(texts)], parser.tags, parser.hidden)


class _Parser(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "xmp")  # type: ignore[misc]

    def __init__(self, page: Span, components: bool) -> None:
        super().__init__()
        self.texts: list[AltText] = []
        self.tags: list[tuple[int, int]] = []
        self.hidden: list[tuple[int, int]] = []
        self.page_lang: str | None = None
        self._page, self._components, self._text = page, components, ""
        self._open: list[tuple[str, str | None]] = []  # each open element, with its language
        self._raw: tuple[int, str] | None = None  # where a script or the like starts, and its kind
        self._title: int | None = None  # where the content of an SVG's own title or description starts

    def read(self, text: str) -> None:
        # On one line, a column is an offset. The parser misreads sections that start with "<![", and odd comments.
        self._text = text.replace("\n", " ").replace("<![", "<! ")
        self._text = self._text.replace("<!-->", " " * 5).replace("<!--->", " " * 6).replace("--!>", " -->")
        self.feed(self._text)
        # Closing the parser would guess at the rest, in a time that grows with its square.
        if re.search(r"\balt\s*=|!\[", self.rawdata, re.IGNORECASE):
            line = self._page.root.text.count("\n", 0, self._page.offset(self.getpos()[1])) + 1
            raise InputError(f"a tag, quote or comment on line {line} never closes, and hides what follows. Close it.")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNCLOSED and self._open and self._open[-1][0] == tag:
            self._open.pop()
        lang = self._element(tag, attrs)
        if tag in self.CDATA_CONTENT_ELEMENTS:
            self._raw = self.tags[-1][1], f"{tag} {dict(attrs).get('type')}"
        if tag in ("title", "desc") and self._open and self._open[-1][0] == "svg":
            self._title = self.tags[-1][1]
        if tag not in _VOID:
            self._open.append((tag, lang))
        if len(self._open) > MAX_DEPTH:
            raise InputError(f"its elements are nested deeper than the limit of {MAX_DEPTH:,} levels. Close them.")

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._element(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        at = self.getpos()[1]
        if self._raw:
            (start, kind), self._raw = self._raw, None
            self.hidden.append((start, at))
            if re.fullmatch(r"script .*(template|html)", kind):
                self.texts += html_alt_texts(self._page.part(start, at))
            elif kind.startswith("script") and self._components:
                self.texts += script_alt_texts(self._page.part(start, at), html_alt_texts)
            elif kind.startswith("script"):
                places = _SET_BY_SCRIPT.finditer(self._text, start, at)
                self.texts += [AltText(self._page.part(*place.span()), computed=True) for place in places]
        if self._title is not None and tag in ("title", "desc"):
            self.texts.append(AltText(xml_content(self._page, self._title, at), lang=self._open[-1][1]))
            self._title = None
        self.tags.append((at, self._text.find(">", at) + 1))
        nearest = [name for name, _ in self._open[:-33:-1]]
        if tag in nearest:
            del self._open[-nearest.index(tag) - 1 :]

    def handle_comment(self, data: str) -> None:
        start = self.getpos()[1]
        self.hidden.append((start, self._text.find(">", start + len(data) + 2) + 1))
        if data.startswith(" wp:"):  # WordPress rejects a block whose settings and HTML differ
            self.texts += argument_alt_texts(self._page.part(*self.hidden[-1]))

    def _element(self, tag: str, attrs: list[tuple[str, str | None]]) -> str | None:
        """Take an element's alt texts, and return its language."""
        start, source = self.getpos()[1], self.get_starttag_text() or ""
        self.tags.append((start, start + len(source)))
        lang = self._open[-1][1] if self._open else None
        if tag not in self.CDATA_CONTENT_ELEMENTS and tag != "template":  # there it names a programming language
            lang = next((language_code(value) for name, value in attrs if name in ("lang", "xml:lang")), None) or lang
        self.page_lang = lang if tag == "html" else self.page_lang
        if "aria-label" in source.lower() or MAY_NAME_ALT.search(self._page.text, start, start + len(source)):
            self.texts += self._alt_texts(tag, start, start + len(source), lang)
        return lang

    def _alt_texts(self, tag: str, start: int, end: int, lang: str | None) -> Iterator[AltText]:
        page, places = self._page, list[tuple[str, tuple[int, int]]]()
        has_branches = FIELD.search(page.text, start, end)  # or else a browser takes the first of two with one name
        for match in _ATTRIBUTE.finditer(self._text, start + len(tag) + 1, end):
            if match[2] and (has_branches or match[1] not in dict(places[:100])):
                places.append((match[1], match.span(2)))
        values = {name.lstrip(":"): page.text[slice(*place)].strip("\"'") for name, place in reversed(places)}
        for written, (first, last) in places:
            bound = _BOUND.fullmatch(written)
            name = bound[1] or bound[2] if bound else written
            quote = page.text[first] if page.text[first] in "\"'" else ""
            is_code = self._components and page.text[first] == "{"
            if not holds_alt(tag, name, values):
                if is_code or (bound and quote):
                    code = page.part(first, last) if is_code else page.part(first + 1, last - 1, attribute(quote))
                    yield from script_alt_texts(code, html_alt_texts)
                elif name == "srcdoc" and quote:
                    yield from html_alt_texts(page.part(first + 1, last - 1, attribute(quote)))
                continue
            if is_code:
                texts = list(expression_alt_texts(page.part(first + 1, last - 1)))
            else:
                syntax = attribute(quote, declares_legacy_charset(page.root.text))
                value = page.part(first + len(quote), last - len(quote), syntax).trimmed()
                texts = list(expression_alt_texts(value)) if bound else default_alt_texts(value)
            picture, element = picture_in(values, name), page.part(start, end)
            yield from (
                replace(one, picture=picture, lang=language_in({}, name) or lang, element=element) for one in texts
            )

"""Alt text in XML: WordPress's export, with its media library and its posts, and feeds that carry HTML."""

import re
from dataclasses import replace
from xml.parsers import expat

from evenlens.data.limits import MAX_JSON_DEPTH
from evenlens.data.pages.html import MAY_HOLD_ALT, html_alt_texts
from evenlens.data.pages.names import is_alt_name, language_code
from evenlens.data.pages.nested import HOLDS_IMAGE, json_fields, nested_alt_texts
from evenlens.data.pages.spans import AltText, Span, one_byte_each
from evenlens.data.pages.syntaxes import xml_content
from evenlens.data.pages.templates import argument_alt_texts
from evenlens.errors import InputError

_SHORTCODE = re.compile(  # as Divi's pictures are. What is no shortcode is matched to be passed over.
    r"(?<!\[)\[[\w-]+\s[^\[\]<>]*+\]|<!--(?:(?!<!--|-->).)*+|<(?:code|pre)\b[^<]*+|<\w[^<>]*+", re.DOTALL
)
_START_TAG = re.compile(r"""<(?:[^>"']|"[^"]*"|'[^']*')*+>""")
_SERIALISED = re.compile(r"[aOs]:\d+:")  # PHP stores each string's length, which an edit would make wrong


def xml_alt_texts(document: Span) -> list[AltText]:
    reader = _Reader(document)
    try:
        # Real exports hold control characters, which XML forbids.
        reader.parser.Parse(one_byte_each(document.text), True)
    except expat.ExpatError as error:
        problem = f"line {error.lineno}: {expat.ErrorString(error.code)}"
        raise InputError(f"its XML is not valid at {problem}. Correct it, or export it again.") from error
    return reader.texts


class _Reader:
    def __init__(self, document: Span) -> None:
        self.texts: list[AltText] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.EntityDeclHandler = self._refuse_entities
        self._document, self._depth, self._item = document, 0, 0
        self._leaf: int | None = None  # where the open element's content starts, unless it has children
        self._values: dict[str, str] = {}

    def _refuse_entities(self, *_: object) -> None:
        raise InputError("its XML declares entities, which are not expanded. Write them out.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_JSON_DEPTH:
            raise InputError(f"its XML is nested deeper than the limit of {MAX_JSON_DEPTH} levels. Flatten it.")
        tag = _START_TAG.match(self._document.text, self.parser.CurrentByteIndex)
        assert tag
        self._leaf = None if tag[0].endswith("/>") else tag.end()
        if name == "item":
            self._item = len(self.texts)
            self._values = {"language": self._values.get("language", "")}
        if any(map(is_alt_name, attributes)):
            self._add(html_alt_texts(self._document.part(*tag.span())))

    def _end(self, name: str) -> None:
        start, self._leaf, self._depth = self._leaf, None, self._depth - 1
        if name == "item":
            picture, key = self._values.get("wp:attachment_url"), self._values.get("link")
            own = self.texts[self._item :]
            self.texts[self._item :] = [replace(one, picture=one.picture or picture, key=key) for one in own]
        if start is None:
            return
        value = xml_content(self._document, start, self.parser.CurrentByteIndex)
        self._values[name] = value.text
        key = self._values.get("wp:meta_key", "") if name == "wp:meta_value" else name
        if key == "_elementor_data":
            self._add(nested_alt_texts(list(json_fields(value))))
        elif name == "content:encoded":
            shortcodes = (value.part(*code.span()) for code in _SHORTCODE.finditer(value.text) if code[0][0] == "[")
            texts = html_alt_texts(value) if MAY_HOLD_ALT.search(value.text) else []
            texts += [one for code in shortcodes for one in argument_alt_texts(code)]
            self._add(sorted(texts, key=lambda one: one.span.offset()))
        elif HOLDS_IMAGE.search(value.text) and not _SERIALISED.match(value.text):
            self._add(html_alt_texts(value))
        elif is_alt_name(key) and not _SERIALISED.match(value.text):
            self._add([AltText(value, field=key)])

    def _add(self, texts: list[AltText]) -> None:
        lang = language_code(self._values.get("language"))
        self.texts += [replace(one, lang=one.lang or lang) for one in texts]

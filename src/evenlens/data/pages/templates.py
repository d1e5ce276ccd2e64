"""The tags of Jinja, Liquid, Hugo, Handlebars, ERB and PHP: hidden from other parsers, and read for alt text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from evenlens.data.pages.names import PICTURE_FILE, is_alt_name, picture_in
from evenlens.data.pages.spans import AltText, Span, Syntax, blanked
from evenlens.data.pages.syntaxes import attribute, string


def _between(opening: str, closing: str, stop: str = "") -> str:
    """A pattern that gives up at the next opening, so that tags which never close take no longer than others."""
    return rf"{opening}(?:(?!{closing}|{opening}{stop}).)*+{closing}"


FIELD = re.compile(
    "|".join(
        (
            _between(r"\{\{[<%]", r"[>%]\}\}"),
            _between(r"\{\{", r"\}\}", r"|\n\s*\n"),
            _between(r"\{%", r"%\}"),
            _between("<%", "%>"),
            _between(r"<\?(?:php|=)", r"(?:\?>|\Z)"),
            r"\$\{[^{}]*\}",
            r"@(?:include|component)\((?:[^()]++|\([^()]*+\))*+\)",  # Blade's
        )
    ),
    re.DOTALL,
)
_NOT_SHOWN = re.compile(
    "|".join(
        (
            _between(r"\{#(?![\w-]+[{}])", r"#\}"),
            _between(r"\{/\*", r"\*/\}"),
            _between(r"\{\{!?--", r"--\}\}"),
            _between(r"\{\{[-<% ]*/\*", r"\*/[->% ]*\}\}"),
            _between(r"\{\{!(?!--)", r"\}\}"),
            _between(r"\{%-?\s*#", r"%\}"),
            _between("<%(?:#|!?--)", "%>"),
            _between(r"(?<!\S)@\*", r"\*@"),
            *(_between(rf"\{{%-?\s*{tag}\b", rf"\{{%-?\s*end{tag}\s*-?%\}}") for tag in ("comment", "highlight")),
            _between(r"\{\{[<%]\s*highlight\b", r"\{\{[<%]\s*/\s*highlight\s*[>%]\}\}"),
        )
    ),
    re.DOTALL,
)
_STRING = r""" "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' | `[^`]*+` """
_ARGUMENT = re.compile(
    rf"""(?: (?<![\w-])(?P<name>[\w-]++) \s*(?:=>|[:=]) | ["'](?P<quoted>[\w-]++)["'] \s*(?:=>|[:=]) | "(?P<go>alt)" )?
    (?(name)\s*+|(?(quoted)\s*+|(?(go)\s*+))) (?P<value>{_STRING}) (?P<translated>\s*\|\s*t\b)?""",
    re.VERBOSE | re.DOTALL,
)
_IMAGE_TAG = re.compile(r"\{[{%][-<%]?\s*[\w-]{0,30}?(?:image|img|picture|photo|figure)", re.IGNORECASE)
_PHP_TOKEN = re.compile(
    rf"""(?P<comment> /\*.*?(?:\*/|\Z) | (?://|\#)[^\n]* ) | (?P<string>{_STRING})
    | <<<["']?(?P<mark>\w+)["']? (?P<lines>.*?) (?:\n\s*(?P=mark)\b|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_ALT_ATTRIBUTE = re.compile(r"""(?<=\s)alt=(["'])(?:((?:(?!\1).)*+)\1)?""", re.IGNORECASE | re.DOTALL)
_DEFAULT = re.compile(rf"(?: \bdefault\s*[:(]? | \bor | \?\? ) \s* ({_STRING}) (?!\s*\|\s*t\b)", re.VERBOSE)
_CAPTURE = re.compile(r"\{%-?\s*(?:capture|set)\s+([\w-]+)\s*-?%\}")
_END_CAPTURE = re.compile(r"\{%-?\s*(?:end)?(?:capture|set)\b")
_NOT_PROSE = re.compile(r"(?:[a-z]+(?:[-_][a-z\d]+)+ ?)+|[^a-zA-Z]*|.*\d(?:px|vw|em|w)\b.*")  # classes and sizes


def without_comments(text: str) -> str:
    """The text with the templates' comments and highlighted code blanked."""
    return blanked(text, (match.span() for match in _NOT_SHOWN.finditer(text)))


def without_fields(text: str) -> str:
    """The text with each template tag blanked. One that is an attribute's unquoted value stays a word."""
    return FIELD.sub(lambda tag: ("x" if text[tag.start() - 1 : tag.start()] == "=" else " ") * len(tag[0]), text)


def is_all_fields(text: str) -> bool:
    return (
        ("{" in text or "<" in text)
        and FIELD.search(text) is not None
        and not any(map(str.isalpha, FIELD.sub("", text)))
    )


def tag_alt_texts(page: Span, text: str) -> Iterator[AltText]:
    """Alt text passed to an include or a shortcode. `text` is the page's, with what is not shown blanked."""
    for tag in FIELD.finditer(text):
        if tag[0].startswith("<?"):
            yield from _php_alt_texts(page.part(*tag.span()))
        elif '"' in tag[0] or "'" in tag[0] or "`" in tag[0]:
            yield from argument_alt_texts(page.part(*tag.span()))
        elif (
            (name := _CAPTURE.match(tag[0])) and is_alt_name(name[1]) and (end := _END_CAPTURE.search(text, tag.end()))
        ):
            yield AltText(page.part(tag.end(), end.start(), attribute('"')).trimmed())


def _php_alt_texts(code: Span) -> Iterator[AltText]:
    hidden = []
    for token in _PHP_TOKEN.finditer(code.text):
        if token["comment"] or token["mark"] or _ALT_ATTRIBUTE.search(token[0].replace("\\", "")):
            hidden.append(token.span())
            if token["string"]:
                yield from fragment_alt_texts(code.part(token.start() + 1, token.end() - 1, string(token[0][0])))
            elif token["mark"]:
                yield from fragment_alt_texts(code.part(*token.span("lines")))
    yield from argument_alt_texts(code, hidden)


def fragment_alt_texts(fragment: Span) -> Iterator[AltText]:
    """The alt attributes in a string of code that holds a piece of HTML. One that ends beyond it is computed."""
    for alt in _ALT_ATTRIBUTE.finditer(fragment.text):
        if alt[2] is None:
            yield AltText(fragment.part(*alt.span()), computed=True)
        else:
            yield AltText(fragment.part(*alt.span(2), attribute(alt[1])).trimmed())


def default_alt_texts(value: Span) -> list[AltText]:
    """An attribute's value or, if a template fills it in, the strings that the template falls back on."""
    defaults = _DEFAULT.finditer(value.text) if is_all_fields(value.text) else ()
    literals = (value.part(*default.span(1), _literal(default[1][0])).trimmed() for default in defaults)
    return [AltText(span) for span in (value, *literals)]


def argument_alt_texts(tag: Span, hidden: Iterable[tuple[int, int]] = ()) -> Iterator[AltText]:
    """Strings passed as alt or the like or, to a tag such as `image`, after the picture."""
    matches = _ARGUMENT.finditer(blanked(tag.text, hidden))
    arguments = [(one["name"] or one["quoted"] or one["go"] or "", one) for one in matches]
    values = {name: one["value"][1:-1] for name, one in arguments if name}
    unnamed = [one for name, one in arguments if not name]
    picture = next((one for one in unnamed if PICTURE_FILE.search(one["value"][1:])), None)
    chosen = [(name, one) for name, one in arguments if is_alt_name(name)]
    if not chosen and _IMAGE_TAG.match(tag.text):
        rest = unnamed[unnamed.index(picture) + 1 :] if picture else [one for one in unnamed if " " in one["value"]]
        prose = [one for one in rest if not _NOT_PROSE.fullmatch(one["value"][1:-1])]
        chosen = [("", max(prose, key=lambda one: len(one["value"].split())))] if prose else []
    for name, one in chosen:
        span = tag.part(*one.span("value"), _literal(one["value"][0])).trimmed()
        source = picture_in(values, name) or (picture["value"][1:-1] if picture else None)
        yield AltText(span, source, element=tag, computed=bool(one["translated"]))


@cache
def _literal(quote: str) -> Syntax:
    """A string with its quotes. Liquid has no escapes, so new text that holds the quote takes the other one."""
    inner, other = string(quote, folds=True), "'" if quote == '"' else '"'
    assert inner.escapes

    def requote(text: str, edited: str, old: str) -> str:
        is_needed = edited.count(f"\\{quote}") > old.count(f"\\{quote}") == 0
        return other + edited[1:-1].replace(f"\\{quote}", quote) + other if is_needed and other not in text else edited

    escapes = re.compile(rf"\A{quote}|{inner.escapes.pattern}|{quote}\Z")
    return replace(inner, escapes=escapes, decode=lambda at: "" if at == quote else inner.decode(at), requote=requote)

"""Alt text in JSX, TypeScript and the expressions of components, by tree-sitter's grammar."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from evenlens.data.pages.names import MAY_NAME_ALT, holds_alt, is_alt_name, is_language_code, language_in, picture_in
from evenlens.data.pages.spans import AltText, Span, one_byte_each
from evenlens.data.pages.syntaxes import attribute, string
from evenlens.data.pages.templates import fragment_alt_texts
from evenlens.errors import InputError

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_DEPTH = 500
_BRANCHES = {"ternary_expression": ("consequence", "alternative"), "binary_expression": ("left", "right")}
_WRAPPERS = ("program", "expression_statement", "jsx_expression", "parenthesized_expression", "as_expression")
_HOLDERS = (
    *("jsx_attribute", "pair", "assignment_expression", "object_assignment_pattern", "variable_declarator"),
    "public_field_definition",
)
_MAY_NAME_ALT = re.compile(rf"{MAY_NAME_ALT.pattern}|aria-label|content(?==)|(?<=<)(?:title|desc)\b")
_WHOLE_TAGS = re.compile(r"[^<>]*+(?:<[^<>]*+>[^<]*+)++")
_TEXT = ("comment", "string_fragment", "jsx_text", "regex_pattern")


@cache
def _parser(jsx: bool) -> "Parser":
    import tree_sitter_typescript as grammars
    from tree_sitter import Language, Parser

    return Parser(Language(grammars.language_tsx() if jsx else grammars.language_typescript()))


def script_alt_texts(
    script: Span, read_html: Callable[[Span], Iterable[AltText]], *, jsx: bool = True
) -> Iterator[AltText]:
    """The values of props, keys and variables that are named like alt, and the alt text in strings of HTML."""
    if not _MAY_NAME_ALT.search(script.text):
        return
    seen = set()
    root = _parser(jsx).parse(one_byte_each(script.text).encode()).root_node
    for start in dict.fromkeys(match.start() for match in _MAY_NAME_ALT.finditer(script.text)):
        path = _path_to(root, start)
        holder = next((node for node in path[:-4:-1] if node.type in _HOLDERS), None)
        literal = path[-2] if path[-1].type == "string_fragment" else None
        if len(path) > 4 and path[-1].type == "identifier" and script.text.startswith(("<title", "<desc"), start - 1):
            parts = path[-3].children[1:-1] if _source(script, path[-4].children[0]).startswith("<svg") else []
            if parts and path[-2].type == "jsx_opening_element":
                title = script.part(parts[0].start_byte, parts[-1].end_byte, attribute('"')).trimmed()
                yield AltText(title, computed="{" in title.text)
        elif holder and start < (holder.child_by_field_name("name") or holder.children[0]).end_byte:
            (name, value), ancestors = _entry(script, holder), path[: path.index(holder)]
            if value and _holds_alt(script, name, ancestors[-1]):
                yield from _described(script, name, value, ancestors)
        elif literal and re.search(r"setAttribute\(\s*.alt.$", script.text[max(start - 30, 0) : literal.end_byte]):
            yield from _literals(script, literal.next_named_sibling or literal)
        elif literal and literal.id not in seen and re.search(r"(?i)\salt=", _source(script, literal)):
            seen.add(literal.id)
            markup = _string(script, literal)
            if _WHOLE_TAGS.fullmatch(markup.text):
                yield from read_html(markup)
            elif re.search(r"""<\w|^["']""", markup.text):
                yield from fragment_alt_texts(markup)
        elif path[-1].type not in _TEXT and re.match(r"alt=[\"'{]", script.text[start : start + 5]) and root.has_error:
            line = script.root.text.count("\n", 0, script.offset(start)) + 1
            raise InputError(f"the code around the alt text on line {line} can't be parsed. Correct it.")


def expression_alt_texts(expression: Span) -> Iterator[AltText]:
    """The strings that an expression may come to, as in Vue's `:alt="open ? 'A door' : 'A wall'"`."""
    yield from _literals(expression, _parser(True).parse(one_byte_each(expression.text).encode()).root_node)


def _path_to(root: "Node", offset: int) -> list["Node"]:
    path, leaf = [root], root.descendant_for_byte_range(offset, offset + 1)
    while leaf and path[-1] != leaf and (child := path[-1].child_with_descendant(leaf)):
        path.append(child)
        if len(path) > MAX_DEPTH:
            raise InputError(f"its code is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")
    return path


def _holds_alt(script: Span, name: str, owner: "Node") -> bool:
    if is_alt_name(name):
        return not name.startswith("data-")
    tag = owner.child_by_field_name("name") if owner.type.startswith("jsx_") else None
    return tag is not None and holds_alt(_source(script, tag), name, _values(script, owner))


def _entry(script: Span, holder: "Node") -> tuple[str, "Node | None"]:
    others = ("comment", "type_annotation", "accessibility_modifier", "decorator")
    name, *values = (child for child in holder.named_children if child.type not in others)
    return _source(script, name), values[-1] if values else None


def _source(script: Span, node: "Node") -> str:
    return script.text[node.start_byte : node.end_byte].strip("\"'")


def _string(script: Span, node: "Node") -> Span:
    return script.part(node.start_byte + 1, node.end_byte - 1, string(script.text[node.start_byte]))


def _values(script: Span, owner: "Node") -> dict[str, str]:
    entries = (_entry(script, child) for child in owner.named_children if child.type in ("jsx_attribute", "pair"))
    return {name: _source(script, value) for name, value in entries if value}


def _described(script: Span, name: str, value: "Node", ancestors: list["Node"]) -> Iterator[AltText]:
    owner = ancestors[-1]
    is_prop = owner.type.startswith("jsx_")
    tags = [owner, *(node.children[0] for node in reversed(ancestors) if node.type == "jsx_element")]
    lang = next(filter(None, (language_in(_values(script, tag), name) for tag in tags)), None)
    picture, element = picture_in(_values(script, owner), name), script.part(owner.start_byte, owner.end_byte)
    if value.type == "string" and is_prop:  # JSX's own strings have entities, and no backslashes
        quote = script.text[value.start_byte]
        texts = [AltText(script.part(value.start_byte + 1, value.end_byte - 1, attribute(quote)).trimmed())]
    elif value.type == "object":  # as in alt: {en: "...", pt: "..."}
        entries = (_entry(script, pair) for pair in value.named_children if pair.type == "pair")
        translations = ((code[:2], text) for code, text in entries if is_language_code(code))
        texts = [replace(one, lang=code) for code, text in translations if text for one in _literals(script, text)]
    else:
        texts = [one for one in _literals(script, value) if is_prop or not one.computed]
    for one in texts:
        yield AltText(one.span, picture, one.lang or lang, element, computed=one.computed)


def _literals(script: Span, expression: "Node") -> Iterator[AltText]:
    """Strings that are compared, or passed to a function such as a translator, are not what is shown."""
    waiting, literals = [expression], []
    while waiting:
        node = waiting.pop()
        operator = node.child_by_field_name("operator")
        if node.type in ("string", "template_string"):
            literals.append(_string(script, node))
        elif node.type in _WRAPPERS:
            waiting += reversed(node.named_children)
        elif node.type in _BRANCHES and (operator is None or operator.type in ("+", "||", "??", "&&")):
            waiting += filter(None, map(node.child_by_field_name, reversed(_BRANCHES[node.type])))
    yield from (AltText(literal.trimmed()) for literal in literals)
    if not literals:
        yield AltText(script.part(expression.start_byte, expression.end_byte), computed=True)

"""The alt texts of a page, by its kind and with its front matter."""

import json
import re
from dataclasses import replace

from evenlens.data.pages.html import MAY_HOLD_ALT, html_alt_texts
from evenlens.data.pages.markdown import markdown_alt_texts
from evenlens.data.pages.names import MAY_NAME_ALT, is_alt_name, is_language_code, language_code, language_in
from evenlens.data.pages.nested import (
    HOLDS_IMAGE,
    embedded_alt_texts,
    json_alt_texts,
    may_name_alt_text,
    nested_alt_texts,
    yaml_fields,
)
from evenlens.data.pages.scripts import script_alt_texts
from evenlens.data.pages.spans import VERBATIM, AltText, Span, Syntax
from evenlens.data.pages.syntaxes import string
from evenlens.data.pages.wordpress import xml_alt_texts
from evenlens.errors import InputError

_KINDS = {
    "html": """html htm xhtml shtml jinja jinja2 j2 njk liquid hbs handlebars mustache twig erb ejs php gohtml tmpl
        cshtml razor aspx ascx jsp jspx phtml tpl latte ftl heex eex leex nunjucks mjml webc svg""",
    "components": "vue svelte astro",
    "markdown": "md markdown mdown mkd mdoc qmd rmd",
    "mdx": "mdx",
    "jsx": "jsx tsx js mjs cjs",
    "typescript": "ts",
    "yaml": "yaml yml",
    "toml": "toml",
    "xml": "xml wxr",
}
PAGE_KINDS = {f".{suffix}": kind for kind, suffixes in _KINDS.items() for suffix in suffixes.split()}
_FRONT_MATTER = re.compile(
    r"""(?: \s+ (?=\S+\s+[\w-]+[ ]?[:=]) )? (?P<fence>---|\+\+\+|;;;) (?P<format>yaml|toml|json|js)? [ \t]*[\r\n]
    (?P<settings> (?: (?!(?P=fence)|\.\.\.[\r\n]) [^\r\n]*[\r\n] )*+ ) (?:(?P=fence)|\.\.\.) [ \t]*(?![^\r\n])""",
    re.VERBOSE,
)
_LANGUAGE = re.compile(r"""^(?:[ \t{]{0,4}")?(?:lang|language|locale)"?[ \t]*[:=][ \t]*["']?([\w-]+)""", re.MULTILINE)
_TOML_TOKEN = re.compile(
    r"""\#.* | (?m:^)[ \t]*\[+(?P<table>[\w.-]+)\] | (?<![\w-])(?P<inline>[\w-]++)[ \t]*=[ \t]*\{ | (?P<end>\})
    | (?: (?<![\w.-])(?P<key>[\w.-]++)["']?[ \t]*=[ \t]* )?
    (?: (?P<long>"{3}|'{3}) (?P<lines>(?s:.)*?) (?P=long) | (?P<line> "(?:[^"\\\n]|\\.)*+" | '[^'\n]*+' ) )""",
    re.VERBOSE,
)
_TOML_LITERAL = Syntax(  # with its quotes. It has no escapes, so a text with an apostrophe takes double ones.
    re.compile(r"\A'|'\Z"),
    lambda _: "",
    requote=lambda text, edited, _: json.dumps(text, ensure_ascii=False) if re.search("['\n]", text) else edited,
)


def may_hold_alt_text(text: str) -> bool:
    return "![" in text or MAY_HOLD_ALT.search(text) is not None


def page_alt_texts(page: Span, suffix: str, path: str | None = None) -> list[AltText]:
    """In the order of the page. In YAML, a dotted `path` may say where they are."""
    kind = PAGE_KINDS[suffix]
    if kind == "yaml":
        return _yaml(page, path)
    if not may_hold_alt_text(page.text):
        return []
    if kind == "toml":
        return _toml(page)
    if kind == "xml":
        is_template = page.text.startswith("---") or not MAY_NAME_ALT.search(page.text)
        return html_alt_texts(page) if is_template else xml_alt_texts(page)
    if kind in ("jsx", "typescript"):
        return list(script_alt_texts(page, html_alt_texts, jsx=kind == "jsx"))
    texts, lang = list[AltText](), None
    if front := _front_matter(page.text, is_template=kind not in ("markdown", "mdx")):
        form, start, end, body = front
        settings, page = page.part(start, end), page.part(body, len(page.text))
        lang = language_code(declared[1]) if (declared := _LANGUAGE.search(settings.text)) else None
        if suffix == ".astro" or form == "js":
            texts += script_alt_texts(settings, html_alt_texts)
        elif form == "toml":
            texts += _toml(settings)
        elif form == "json":
            texts += json_alt_texts(settings)
        else:
            texts += _yaml(settings, None)
    if kind in ("markdown", "mdx"):
        texts += markdown_alt_texts(page, mdx=kind == "mdx")
    else:
        texts += html_alt_texts(page, components=kind == "components")
    return [replace(one, lang=one.lang or lang) for one in texts]


def _front_matter(text: str, *, is_template: bool) -> tuple[str, int, int, int] | None:
    """Its format, where its settings start and end, and where the page's body starts."""
    if front := _FRONT_MATTER.match(text):
        form = front["format"] or ("toml" if front["fence"] == "+++" else "yaml")
        return form.replace("json", "yaml"), *front.span("settings"), front.end()  # YAML's parser validates JSON too
    if not re.match(r'\s*\{\s*"', text):
        return None
    start = text.index("{")
    try:
        end = json.JSONDecoder().raw_decode(text, start)[1]
    except (ValueError, RecursionError) as error:
        if is_template:  # of JSON
            return None
        raise InputError("its front matter is not valid JSON. Correct it.") from error
    return "json", start, end, end


def _yaml(document: Span, path: str | None) -> list[AltText]:
    """YAML that names no alt text is not parsed, so a template of YAML is no error."""
    return nested_alt_texts(list(yaml_fields(document)), path) if path or may_name_alt_text(document.text) else []


def _toml(document: Span) -> list[AltText]:
    texts, tables = [], [""]
    for token in _TOML_TOKEN.finditer(document.text):
        if token["table"]:
            tables = [token["table"]]
        elif token["inline"]:
            tables.append(token["inline"])
        elif token["end"]:
            del tables[-1:]
        elif token["key"]:
            above, key = ("", *".".join((*tables[-1:], token["key"])).split("."))[-2:]
            lang = language_code(key) if is_alt_name(above) and is_language_code(key) else None
            if token["long"]:
                value = document.part(*token.span("lines"), string('"') if token["long"][0] == '"' else VERBATIM)
            elif token["line"][0] == '"':
                value = document.part(token.start("line") + 1, token.end() - 1, string('"'))
            else:
                value = document.part(*token.span("line"), _TOML_LITERAL)
            if HOLDS_IMAGE.search(value.text):
                texts += embedded_alt_texts(value)
            elif lang or is_alt_name(key):
                texts.append(AltText(value.trimmed(), lang=lang or language_in({}, key)))
    return texts

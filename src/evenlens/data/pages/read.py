"""The alt texts of a page, by its kind and with its front matter."""

import re
from dataclasses import replace

from evenlens.data.pages.html import MAY_HOLD_ALT, html_alt_texts
from evenlens.data.pages.markdown import markdown_alt_texts
from evenlens.data.pages.names import MAY_NAME_ALT, is_alt_name, language_code
from evenlens.data.pages.nested import may_name_alt_text, nested_alt_texts, yaml_fields
from evenlens.data.pages.scripts import script_alt_texts
from evenlens.data.pages.spans import VERBATIM, AltText, Span
from evenlens.data.pages.syntaxes import string
from evenlens.data.pages.templates import argument_alt_texts
from evenlens.data.pages.wordpress import xml_alt_texts

_KINDS = {
    "html": """html htm xhtml shtml jinja jinja2 j2 njk liquid hbs handlebars mustache twig erb ejs php gohtml tmpl
        cshtml""",
    "components": "vue svelte astro",
    "markdown": "md markdown mdown qmd rmd",
    "mdx": "mdx",
    "jsx": "jsx tsx js mjs",
    "typescript": "ts",
    "yaml": "yaml yml",
    "toml": "toml",
    "xml": "xml wxr",
}
PAGE_KINDS = {f".{suffix}": kind for kind, suffixes in _KINDS.items() for suffix in suffixes.split()}
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*[\r\n](?P<settings>(?:(?!\1)[^\r\n]*[\r\n])*+)\1[ \t]*(?![^\r\n])")
_LANGUAGE = re.compile(r"""^(?:lang|language|locale)[ \t]*[:=][ \t]*["']?([\w-]+)""", re.MULTILINE)
_TOML_TOKEN = re.compile(
    r"""\#.* | (?: (?<![\w-])(?P<key>[\w-]++)["']?[ \t]*=[ \t]* )?
    (?: (?P<long>"{3}|'{3}) (?P<lines>(?s:.)*?) (?P=long) | "(?:[^"\\\n]|\\.)*+" | '[^'\n]*+' )""",
    re.VERBOSE,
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
    if front := _FRONT_MATTER.match(page.text):
        settings, page = page.part(*front.span("settings")), page.part(front.end(), len(page.text))
        lang = language_code(declared[1]) if (declared := _LANGUAGE.search(settings.text)) else None
        if suffix == ".astro":
            texts += script_alt_texts(settings, html_alt_texts)
        elif front[1] == "+++":
            texts += _toml(settings)
        else:
            texts += _yaml(settings, None)
    if kind in ("markdown", "mdx"):
        texts += markdown_alt_texts(page, mdx=kind == "mdx")
    else:
        texts += html_alt_texts(page, components=kind == "components")
    return [replace(one, lang=one.lang or lang) for one in texts]


def _yaml(document: Span, path: str | None) -> list[AltText]:
    """YAML that names no alt text is not parsed, so a template of YAML is no error."""
    return nested_alt_texts(list(yaml_fields(document)), path) if path or may_name_alt_text(document.text) else []


def _toml(document: Span) -> list[AltText]:
    texts = []
    for token in (token for token in _TOML_TOKEN.finditer(document.text) if is_alt_name(token["key"] or "")):
        if token["long"]:
            syntax = string('"') if token["long"][0] == '"' else VERBATIM
            texts.append(AltText(document.part(*token.span("lines"), syntax).trimmed()))
        else:
            texts += argument_alt_texts(document.part(*token.span()))
    return texts

"""Alt text is found wherever it stands, nothing else is, and any replacement reads back."""

import json
import tomllib

import html5lib
import pyarrow as pa
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from page_samples import ALT, PAGES, PROSE
from pyarrow import parquet

from evenlens.data.captions.find import Entry
from evenlens.data.captions.sources import read_file
from evenlens.errors import InputError


def read(folder, name, text, column=None):
    (folder / name).write_bytes(text.encode())
    return read_file(Entry(folder / name), column)


def places(text, words):
    lines = enumerate(text.splitlines(), 1)
    return [(number, at + 1) for number, line in lines for at in range(len(line)) if line.startswith(words, at)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", PAGES)
def test_alt_text_alone_is_read_with_its_place(tmp_path, name, newline):
    text = PAGES[name].replace("\n", newline)
    file = read(tmp_path, name, text)
    assert [(alt.text, file.position(alt)) for alt in file.texts] == [(ALT, place) for place in places(text, ALT)]
    assert file.changed(dict.fromkeys(file.texts, "A person waves"))[0] == text.replace(ALT, "A person waves").encode()


AWKWARD = st.lists(st.sampled_from([*"\"'<>&\\[]*_`|,;:#$é😀", "]]>", "-->", "&amp;", " a ", "b"]), max_size=5)


@pytest.mark.parametrize("name", PAGES)
@settings(max_examples=12)
@given(AWKWARD)
def test_any_replacement_is_escaped_for_where_it_stands(tmp_path_factory, name, marks):
    file = read(tmp_path_factory.getbasetemp(), name, PAGES[name])
    new = " ".join(f"A {''.join(marks)} person waves".split())
    content, copy = file.changed(dict.fromkeys(file.texts, new))
    assert ([alt.text for alt in copy.texts], content.decode().count(PROSE)) == (
        [new] * len(file.texts),
        PAGES[name].count(PROSE),
    )


@pytest.mark.parametrize(
    ("name", "text", "parse"),
    [
        *(
            (name, text, lambda text: next(html5lib.parse(text, namespaceHTMLElements=False).iter("img")).get("alt"))
            for name, text in (
                ("a.html", "<img alt=man>"),
                ("a.html", "<img alt='man'>"),
                ("a.html", '<img alt="man">'),
            )
        ),
        *(
            ("a.md", text, lambda text: "".join(t.content for t in MarkdownIt().parse(text)[1].children[0].children))
            for text in ("![man](a.jpg)", "![man]\n\n[man]: a.jpg\n")
        ),
        *(
            ("a.yaml", text, lambda text: yaml.safe_load(text)["alt"])
            for text in ("alt: man", "alt: 'man'", "{alt: man}")
        ),
        ("a.json", '{"alt": "man"}', lambda text: json.loads(text)["alt"]),
        ("a.md", '+++\nalt = "man"\n+++\n', lambda text: tomllib.loads(text.strip("+\n"))["alt"]),
    ],
)
def test_other_parsers_read_the_replacement_too(tmp_path, name, text, parse):
    new, file = 'a "b" <c>, d\'s & [e]: *f* #g \\ é', read(tmp_path, name, text)
    assert parse(file.changed({file.texts[0]: new})[0].decode()) == new


def test_entities_are_read_as_characters_and_stay_as_written(tmp_path):
    file = read(tmp_path, "a.html", '<img alt="Caf&eacute;:&nbsp;a\n  man&#39;s hat">')
    (alt,) = file.texts
    assert (alt.text, file.position(alt, alt.text.index("man"))) == ("Café:\xa0a man's hat", (2, 3))
    changed = file.changed({alt: alt.text.replace("man", "person")})[0]
    assert changed == b'<img alt="Caf&eacute;:&nbsp;a\n  person&#39;s hat">'


@pytest.mark.parametrize(
    ("name", "text", "langs"),
    [
        ("a.html", '<html lang=pt-BR><img alt=a><p lang="fr"><img alt=b></p><img alt=c>', ["pt", "fr", "pt"]),
        ("a.md", "---\nlang: de\n---\n![a](a.jpg)", ["de"]),
        ("a.csv", "file,alt_en,alt_pt\na.jpg,a,b\n", ["en", "pt"]),
        ("a.csv", "file,alt,language\na.jpg,a,Portuguese\nb.jpg,b,\n", ["pt", None]),
        ("a.json", '{"image": {"alt": {"en": "a", "fr": "b"}}}', ["en", "fr"]),
    ],
)
def test_the_language_is_the_nearest_that_is_declared(tmp_path, name, text, langs):
    assert [alt.lang for alt in read(tmp_path, name, text).texts] == langs


@pytest.mark.parametrize("path", ["posts.photos.words", "posts[*].photos[].words", "photos.words"])
@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_a_dotted_path_names_the_texts(tmp_path, name, path):
    content = {"posts": [{"words": PROSE, "alt": PROSE, "photos": [{"words": ALT}, {"words": "A dog"}]}]}
    assert [alt.text for alt in read(tmp_path, name, json.dumps(content), path).texts] == [ALT, "A dog"]
    with pytest.raises(InputError, match=r"no\.such"):
        read(tmp_path, name, json.dumps(content), "no.such")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.html", "<div>" * 20_000 + "<img alt=a>", "nested deeper"),
        ("a.md", ">" * 5000 + " ![a](a.jpg)", "nested deeper"),
        ("a.jsx", "(" * 2000 + "<img alt='a'/>" + ")" * 2000, "nested deeper"),
        ("a.yaml", "alt: " + "[" * 200 + "]" * 200, "nested deeper"),
        ("a.json", "[" * 5000, "nested deeper"),
        ("a.xml", "<a>" * 5000 + "<alt>a</alt>", "nested deeper"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><alt>&b;</alt>', "declares entities"),
        ("a.html", '<p>\n<!-- <img alt="a">', "line 2 never closes"),
        ("a.html", " " * 9 * 2**20, "larger than the limit"),
        ("a.html", f"<img alt='{'a' * 10_001}'>", "longer than the limit"),
        ("a.csv", "file,caption,description\na.jpg,a,b\n", "several columns.*--column"),
        ("a.rst", ".. image:: a.jpg", "does not read"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(tmp_path, name, text)


# Each "man" is in alt text, and each "lady" in something else.
RARER = {
    "icon.svg": '<svg aria-label="A man"><title>A man</title><desc>A man</desc><g><title>lady</title></g></svg>',
    "aria.html": '<img aria-label="A man"><i ROLE=img ARIA-LABEL="A man"></i><a aria-label="A lady"></a>',
    "meta.html": '<title>A lady</title><META PROPERTY="og:image:alt" CONTENT="A man"><img alt=man alt=lady>',
    "frame.html": '<style>@media x{#a{b:c}}</style><iframe srcdoc="&lt;img alt=&quot;A man&quot;&gt;"></iframe>#}',
    "branches.j2": '<img {% if a %}alt="A man"{% else %}alt="A man"{% endif %}><img alt="{{ a|default("A man") }}">',
    "a.liquid": "{% capture alt %}A man{% endcapture %}{% # render 'a', alt: 'A lady' %}{{! alt='A lady' }}",
    "a.razor": '@* <img alt="A lady"> *@ <%-- <img alt="A lady"> --%> <img alt="A man">',
    "json.md": '{\n  "title": "A lady",\n  "cover": {"alt": "A man"}\n}\n\n![A man](a.jpg)',
    "feed.njk": '{"items": [{% for a in b %}{{ figure(alt="A man") }}{% endfor %}]}',
    "odd.html": '<!--><img alt="A man"><!-- <img alt="A lady"> --!><img alt="A man"><!-- -->',
    "icon.jsx": "a = <p><title>A lady</title><svg><title>A man</title></svg></p>",
    "a.blade.php": '@include("a", ["alt" => "A man", "title" => "A lady"])',
    "export.mdx": 'export const a = {\n  b: 1,\n\n  alt: "A man",\n}\n\nalt: "A lady"',
    "directive.md": '::img{src="a.jpg" alt="A man"}\n\nWrite alt="A lady".',
    "code.xml": '<content:encoded><![CDATA[<!-- [a alt="lady"] --><code>[a alt="lady"]</code>]]></content:encoded>',
    "hexo.md": ';;;\n{"alt": "A man"}\n;;;\n',
    "named.md": '---toml\nalt = "A man"\n---\n',
    "dots.md": "\n---\nalt: A man\n...\n\nalt: A lady",
    "shortcode.md": '{{< figure\n  src="a.jpg"\n\n  alt="A man" caption="A lady"\n>}}',
    "obsidian.md": "![[a.jpg|A man]] ![[a.png|A man|300]] ![[lady.jpg|300x200]] ![[Note|A lady]] `![[a.jpg|A lady]]`",
    "myst.md": '```{figure} a.jpg\n:width: 9\n:alt: A man\n\nA lady\n```\n\n![man](a.jpg){fig-alt="A man"}',
    "mkdocs.md": '!!! note\n\n    ![A man](a.jpg) `<img alt="A lady">`\n\nCode:\n\n    ![A lady](a.jpg)\n',
    "hidden.md": "<pre><code>![A lady](a)</code></pre>\n\n[//]: # (![A lady](a))\n\n![A man](a)",
    "props.vue": "<template><Gallery :images=\"[{alt: 'A man', title: 'A lady'}]\"/></template>",
    "a.tsx": '<i role="img" aria-label="A man"/>; class A { private alt = "A man" }; a.setAttribute("alt", "A man")',
    "a.cjs": """a = {alt: {en: "A man"}}; b = '<img src="' + c + '" alt="A man">'; d = `<IMG ALT="A man">`""",
    "a.php": """<?php echo '<img src="' . $a . '" alt="A man">', "<img alt=\\"A man\\">"; // <img alt="A lady">\n"""
    """/* 'alt' => 'A lady' */ echo <<<X\n<p>A lady's</p><img alt="A man">\nX;\n""",
    "a.toml": """body = "A lady <img alt=\\"A man\\">"\nalt = { en = 'A man' }\n[a.alt]\nen = "A man"\nb="lady" """,
    "a.json": json.dumps({"rich": json.dumps({"alt": "A man", "b": "A lady"}), "alt_texts": {"a.jpg": "A man"}}),
    "a.csv": 'id,data\n1,"{""alt"": ""A man"", ""title"": ""A lady""}"\n',
    "divi.xml": '<item><content:encoded><![CDATA[A lady [et_pb_image alt="A man"]]]></content:encoded></item>',
}


@pytest.mark.parametrize("name", RARER)
def test_rarer_forms_are_read_and_mended(tmp_path, name):
    file = read(tmp_path, name, text := RARER[name])
    assert [file.position(alt, alt.text.index("man")) for alt in file.texts] == places(text, "man")
    content, _ = file.changed({alt: alt.text.replace("man", "person") for alt in file.texts})
    assert content.decode() == text.replace("man", "person")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", '<script>slides = [{alt: "A man"}]</script>'),
        ("a.yaml", "title: &title A man\nalt: *title"),
        ("a.js", """a = '<img alt="A man in ' + city + '">'"""),
    ],
)
def test_what_code_fills_in_is_counted(tmp_path, name, text):
    file = read(tmp_path, name, text)
    assert (file.texts, file.computed) == ([], 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rst", ".. image:: a.jpg\n   :alt: A man"),
        ("a.adoc", "image::a.jpg[A man]"),
        ("a.ipynb", '{"source": ["![A man](a.jpg)"]}'),
        ("a.vue", '<template lang="pug">img(alt="A man")</template>'),
    ],
)
def test_alt_text_in_a_format_that_is_not_read_is_refused_in_a_folder_too(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="not read"):
        read_file(Entry(path, named=False))
    path.write_text("No picture here.")
    assert not getattr(read_file(Entry(path, named=False)), "texts", None)


@pytest.mark.parametrize(("column", "named"), [(None, True), (None, False), ("photos.alt", True)])
def test_alt_text_nested_in_parquet_is_read_and_mended(tmp_path, column, named):
    rows = [{"description": "A lady", "photos": [{"src": "a.jpg", "alt": "A man", "bytes": b"x"}]}, {"photos": None}]
    parquet.write_table(pa.Table.from_pylist(rows), path := tmp_path / "a.parquet")
    file = read_file(Entry(path, named), column)
    assert [(alt.text, alt.picture, file.position(alt)) for alt in file.texts] == [("A man", "a.jpg", (1, 2))]
    before = parquet.read_table(path).to_pylist()
    path.write_bytes(file.changed({file.texts[0]: "A person"})[0])
    assert str(parquet.read_table(path).to_pylist()) == str(before).replace("A man", "A person")


@pytest.mark.parametrize("quote", ["'", '"', "'''"])
@pytest.mark.parametrize("new", ['Ana\'s "friend" sits', 'A \\n "sign" falls'])
def test_toml_reads_a_replacement_in_any_kind_of_string(tmp_path, quote, new):
    file = read(tmp_path, "a.toml", f"alt = {quote}A man{quote}")
    assert tomllib.loads(file.changed({file.texts[0]: new})[0].decode()) == {"alt": new}

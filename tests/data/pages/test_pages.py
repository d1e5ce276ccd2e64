"""Alt text is found wherever it stands, nothing else is, and any replacement reads back."""

import json
import tomllib

import html5lib
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from page_samples import ALT, PAGES, PROSE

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

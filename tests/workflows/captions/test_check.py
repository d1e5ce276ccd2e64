"""`captions check`, as a linter's user meets it."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from page_samples import ALT, PAGES

import evenlens
from evenlens.data.tables.read import read_table, write_table
from evenlens.workflows.captions.check import check_captions
from evenlens.workflows.captions.neutralize import neutralize_file

UNSURE = "A man greets a woman. She smiles."
ROOT = Path(__file__).parents[3]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Writes files by name in a working folder of its own."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())

    return write


def image(alt=ALT):
    return f"![{alt}](a.jpg)\n"


def files_of(check):
    return sorted({finding.file for finding in check.findings})


def test_each_format_names_the_place_of_the_words(cli, site):
    site(
        {"a, b.html": '<p>She said so.</p>\n<img src="https://u:hunter2@x.test/a.jpg" alt="An old bridge and\n a man">'}
    )
    runs = {form: cli("captions", "check", ".", "--format", form) for form in ("text", "json", "github", "sarif")}
    assert {(run.returncode, "hunter2" in run.stdout) for run in runs.values()} == {(3, False)}
    assert runs["text"].stdout == "a, b.html:3:4: gender: man ==> person\n"
    (finding,) = json.loads(runs["json"].stdout)
    keys = ("file", "line", "column", "kind", "words", "suggestion")
    assert [finding[key] for key in keys] == ["a, b.html", 3, 4, "gender", "man", "person"]
    annotation = "::error file=a%2C b.html,line=3,endLine=3,col=4,endColumn=7,title=evenlens gender::man ==> person\n"
    assert runs["github"].stdout == annotation
    (result,) = json.loads(runs["sarif"].stdout)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        *("gender", "a%2C%20b.html", 3),
    )


def test_one_clean_text_passes_and_what_is_unread_never_does(cli, site):
    site(
        {"a.csv": "file,alt\na.jpg,A red bicycle.\n", "fr.html": '<html lang="fr"><img alt="Portrait">', "no/a.py": ""}
    )
    done = cli("captions", "check", "a.csv", "--format", "json")
    assert (done.returncode, done.stdout, "read 'alt'" in done.stderr) == (0, "[]\n", True)
    done = cli("captions", "check", ".")
    assert (done.returncode, "fr.html:1:27: unread" in done.stderr) == (2, True)
    for mistake in (["no"], ["missing.md"], ["a.csv", "--column", "other"], ["a.csv", "--baseline", "missing.json"]):
        assert cli("captions", "check", *mistake).returncode == 2


def test_a_refused_file_leaves_the_others_checked(cli, site):
    site({"a.html": "<div>" * 20_000 + "<img alt=a>", "b.md": image()})
    done = cli("captions", "check", ".", "--fix")
    assert (done.returncode, "a.html: its elements are nested" in done.stderr) == (2, True)
    assert Path("b.md").read_text() == image("A person waves")


def test_a_folder_is_read_less_what_is_ignored_or_holds_no_captions(site):
    others = {
        "package.json": '{"name": "a", "description": "He is a man"}',
        "tsconfig.json": "{ // a caption\n}",
        "team.json": '[{"image": "a.jpg", "description": "He is a man"}]',
        "notes.txt": ALT,
    }
    ignored = ("built/a.md", "docs/a.draft.md", "docs/old/a.md", "node_modules/a/a.md", "skip/a.md")
    read = {"docs/keep.draft.md": image(), "photos/a.txt": ALT, "photos/metadata.csv": f"file_name,text\na.png,{ALT}\n"}
    site(others | read | dict.fromkeys(ignored, image()) | {"photos/a.png": "", ".git/HEAD": ""})
    site(
        {
            ".gitignore": "built/\n*.draft.md\n",
            "docs/.gitignore": "/old\n!keep.*\n",
            "evenlens.toml": 'exclude = "skip"',
        }
    )
    assert (files_of(check := check_captions(".")), check.refused) == (sorted(read), [])
    assert files_of(check_captions("docs")) == ["docs/keep.draft.md"]
    assert files_of(check_captions(["built", "skip/a.md"])) == ["built/a.md", "skip/a.md"]
    assert check_captions([*others, "skip/a.md"], force_exclude=True).clean


def test_an_archive_is_checked_and_never_mended(site):
    with zipfile.ZipFile("site.zip", "w") as archive:
        archive.writestr("a.md", image())
        archive.writestr("b.csv", f"file,alt\na.jpg,{ALT}\n")
    check = check_captions("site.zip", fix=True)
    assert (files_of(check), len(check.refused), check.fixed) == (["site.zip/a.md", "site.zip/b.csv"], 2, 0)


def test_check_audit_and_neutralize_read_the_same_texts(site):
    site({f"site/{name}": text for name, text in PAGES.items() if name != "renamed.txt"} | {"site/a.png": "picture"})
    count = sum(text.count(ALT) for name, text in PAGES.items() if name != "renamed.txt")
    audit = evenlens.audit_captions("site")
    assert (audit.systems[0].guessing, audit.headline["mentions.gender"]) == (count, 1)
    assert len(check_captions("site").findings) == neutralize_file("site", "copy").changed == count
    assert (check_captions("copy").clean, Path("copy/a.png").read_text()) == (True, "picture")
    for name, text in PAGES.items():
        site({name: text})
        assert evenlens.audit_captions(name).systems[0].guessing == text.count(ALT), name


@pytest.mark.parametrize(
    ("name", "page", "kinds"),
    [
        ("a.html", '<img alt="{}"> <!-- evenlens: ignore -->\n<img alt="A man">', ["gender"]),
        ("a.html", '<!-- evenlens: ignore -->\n<img\n alt="{}">\n<img alt="A man">', ["gender"]),
        ("a.html", '<!-- evenlens: ignore --><img alt="{}">\n<img alt="A man">', ["gender"]),
        ("a.md", "<!-- evenlens: ignore[gender] -->\n\n![{}](a.jpg)", ["age"]),
        ("a.md", "![{}](a.jpg)\n\n<!-- evenlens: ignore-file -->", []),
        ("a.md", "Type evenlens: ignore to skip ![{}](a.jpg)", ["age", "gender"]),
        ("a.md", "Type `<!-- evenlens: ignore-file -->`.\n\n![{}](a.jpg)", ["age", "gender"]),
        ("a.md", "```\n<!-- evenlens: ignore-file -->\n```\n# evenlens ignore-file\n![{}](a.jpg)", ["age", "gender"]),
        ("a.csv", "image,alt\na.jpg,{}\nb.jpg,A sign # evenlens: ignore-file", ["age", "gender"]),
        ("a.html", '<!-- evenlens: ignore[age --><img alt="{}">', ["age", "gender"]),
        ("a.jsx", '<p>\n{{/* evenlens: ignore */}}\n<img alt="{}" /></p>', []),
        ("a.yaml", "alt: {}  # evenlens: ignore", []),
    ],
)
def test_a_comment_silences_its_picture_alone(site, name, page, kinds):
    site({name: page.format("An elderly man")})
    assert [finding.kind for finding in check_captions(name, strip="gender,age").findings] == kinds
    check_captions(name, strip="gender,age", fix=True)
    assert ("elderly" in Path(name).read_text()) == ("age" not in kinds)


def test_one_house_style_holds_in_the_check_the_audit_the_rewrite_and_the_gate(cli, site):
    style = 'strip = ["gender", "age"]\nkeep = ["wise woman"]\npeople = ["Zorblat"]\nreplace = {dude = "surfer"}\n'
    known = ["A wise woman sits.", "Zorblat waves his hat.", "Abraham Lincoln reads in his study.", "A Black person."]
    site({"pyproject.toml": f"[tool.evenlens]\n{style}", "known.md": "".join(map(image, known * 5))})
    site({"style.toml": 'strip = "race"', "new.md": image("An elderly dude"), "bad.toml": 'kep = ["man"]'})
    gate = ("captions", "audit", "known.md", "--fail-above", "guesses=0")
    assert (cli("captions", "check", "known.md").returncode, cli(*gate).returncode) == (0, 0)
    assert neutralize_file("known.md", "out.md").changed == 0
    assert cli("captions", "check", "known.md", "--style", "style.toml").returncode == 3
    assert cli(*gate, "--style", "style.toml").returncode == 3
    assert check_captions("new.md").findings[0].rewritten == "A surfer"
    assert "'kep' is no setting" in cli("captions", "check", "new.md", "--style", "bad.toml").stderr


def test_languages_mix_row_by_row(site):
    site({"a.csv": f"file,alt\na.jpg,{ALT}\nb.jpg,Um homem anda na rua.\nc.jpg,Un homme est dans la rue.\n"})
    check = check_captions("a.csv")
    assert ([(one.line, one.words) for one in check.findings], check.unread[0].line) == ([(2, "man"), (3, "homem")], 4)


def test_a_baseline_lets_only_new_findings_fail(cli, site):
    site({"a.md": image(), "b.md": image("A woman sits")})
    check = ("captions", "check", "--baseline", "known.json")
    assert cli(*check, ".", "--update-baseline").returncode == cli(*check, "a.md", "--update-baseline").returncode == 0
    site({"a.md": f"# Moved down\n\n{image()}"})
    assert cli(*check, ".").returncode == 0
    site({"a.md": image() * 2, "c.md": image()})
    assert [line.split(":")[:2] for line in cli(*check, ".").stdout.splitlines()] == [["a.md", "2"], ["c.md", "1"]]


def test_a_baseline_of_format_1_opens(site):
    site({"a.md": image(), "known.json": (ROOT / "tests/formats/baseline.v1.json").read_text()})
    assert check_captions("a.md", baseline="known.json").silenced == 1


@pytest.mark.parametrize(
    ("decision", "after", "result"),
    [("keep", None, UNSURE), ("", UNSURE, UNSURE), ("Accept", None, None), ("", "A man [sic]", "A man \\[sic\\]")],
)
def test_flagged_texts_wait_for_a_decision_which_then_holds(site, decision, after, result):
    site({"a.md": image() + image(UNSURE)})
    assert not check_captions(".", fix=True, review="review.csv").clean
    assert Path("a.md").read_text() == image("A person waves") + image(UNSURE)
    row = {name: read_table("review.csv").strings(name) for name in read_table("review.csv").columns}
    assert (row["page"], row["picture"], row["before"]) == (["a.md:2"], ["a.jpg"], [UNSURE])
    write_table("review.csv", row | {"decision": [decision], "after": [after] if after else row["after"]})
    assert check_captions(".", fix=True, review="review.csv").clean
    assert Path("a.md").read_text() == image("A person waves") + image(result or row["after"][0])
    site({"evenlens.toml": 'review = "review.csv"'})
    assert check_captions(".").clean


def test_the_diff_is_what_fix_would_write(cli, site):
    site({"a.md": f"# Title\r\n\r\n{image()}".rstrip()})
    before, done = Path("a.md").read_bytes(), cli("captions", "check", "a.md", "--diff")
    assert (done.returncode, Path("a.md").read_bytes()) == (3, before)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=done.stdout.encode(), check=True)
    assert Path("a.md").read_bytes() == before.replace(b"man", b"person")


class Killed(BaseException):
    pass


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(sorted(PAGES)), min_size=1, max_size=3, unique=True),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([0o600, 0o644, 0o755]),
    st.integers(0, 3),
)
def test_fix_changes_only_the_words_whole_and_once(tmp_path_factory, names, encoding, newline, mode, lives):
    """The process stops as it is about to put a file in place, after `lives` such steps."""
    paths, steps, replace = [tmp_path_factory.mktemp("site") / name for name in names], iter(range(lives)), os.replace
    old, new = ({}, {})
    for path in paths:
        text = PAGES[path.name].replace("\n", newline).replace(ALT, f"{ALT} in a café")
        old[path], new[path] = text.encode(encoding), text.replace(ALT, "A person waves").encode(encoding)
        path.write_bytes(old[path])
        path.chmod(mode)

    def dying(*arguments):
        if next(steps, None) is None:
            raise Killed
        replace(*arguments)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(os, "replace", dying)
        check_captions(paths, fix=True)
        raise Killed
    assert [path.read_bytes() for path in paths] == [(new if n < lives else old)[p] for n, p in enumerate(paths)]
    assert check_captions(paths, fix=True).clean
    written = [path.stat().st_mtime_ns for path in paths]
    assert check_captions(paths, fix=True).fixed == 0
    assert [path.stat().st_mtime_ns for path in paths] == written
    assert [(path.read_bytes(), path.stat().st_mode & 0o777) for path in paths] == [(new[p], mode) for p in paths]


def test_the_commit_hook_starts_with_nothing_heavy(site):
    site({"a.md": image(), "a.html": PAGES["page.html"], "package.json": '{"description": "A man"}'})
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0]
    command = [sys.executable, "-X", "importtime", "-m", *hook["entry"].split(), "a.md", "a.html", "package.json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, {line.partition(":")[0] for line in done.stdout.splitlines()}) == (3, {"a.md", "a.html"})
    heavy = {"numpy", "pyarrow", "scipy", "PIL", "evenlens.cli.search"}
    assert {line.split()[-1] for line in done.stderr.splitlines()}.isdisjoint(heavy)


def test_a_page_named_for_its_language_is_read_in_it(site):
    site({"post.es.md": image("Chica"), "post.pt-br.md": image("Uma mulher"), "post.old.md": image("A man")})
    check = check_captions(".")
    assert [one.words for one in check.unread + check.findings] == ["Chica", "man", "mulher"]


def test_a_linked_folder_is_named_as_not_read_and_a_copy_keeps_permissions(site):
    site({"site/a.md": image(), "site/build.sh": "", "content/b.md": image()})
    Path("site/content").symlink_to("../content")
    modes = {"a.md": 0o600, "build.sh": 0o755}
    for name, mode in modes.items():
        Path("site", name).chmod(mode)
    assert "'site/content'" in check_captions("site").notes[0]
    neutralize_file("site", out="copy")
    assert {path.name: path.stat().st_mode & 0o777 for path in Path("copy").iterdir()} == modes


def test_an_unknown_decision_is_named_and_silences_nothing(site):
    site({"a.md": image(UNSURE)})
    check_captions("a.md", review="review.csv")
    row = {name: read_table("review.csv").strings(name) for name in read_table("review.csv").columns}
    write_table("review.csv", row | {"decision": ["ask Ana"]})
    check = check_captions("a.md", review="review.csv")
    assert (check.clean, "row 2: 'ask ana' decides nothing" in check.notes[0]) == (False, True)


def test_an_audit_names_pages_and_sidecars_from_their_folder(site, tmp_path):
    site({"site/news/a.md": image(), "site/b.txt": ALT, "site/b.png": ""})
    ids = {text.image_id for text in evenlens.audit_captions(tmp_path / "site").systems[0].guesses}
    assert ids == {"site/news/a.md:1:3", "site/b.png"}
    (system,) = evenlens.audit_captions(["site/news/a.md", "site/b.txt"]).systems
    assert {text.image_id for text in system.guesses} == ids


def test_fix_mends_as_many_findings_as_the_check_said(site):
    site({"a.md": image("A man walks his dog.") + image("A woman sits.")})
    assert sum(one.sure for one in check_captions(".").findings) == check_captions(".", fix=True).fixed == 3


@pytest.mark.parametrize(
    "alt",
    ["Screenshot of a leaflet. Before: Children drink water.", "A man holds a card that reads: Hi. Children play."],
)
def test_what_may_be_writing_in_the_picture_is_left_to_a_person(site, alt):
    site({"a.md": image(alt)})
    check = check_captions(".", strip=["age"], fix=True)
    assert Path("a.md").read_text() == image(alt)
    assert "may be writing in the picture" in check.findings[0].reason


def test_a_pronoun_in_a_screenshots_text_is_no_guess_to_the_check_or_the_audit(site):
    site({"a.md": image(alt := "Screenshot of feedback. The text reads: Thanks. She said that he had a problem.")})
    assert (check_captions(".", fix=True).clean, Path("a.md").read_text()) == (True, image(alt))
    assert evenlens.audit_captions([alt]).systems[0].guessing == 0


@pytest.mark.parametrize(
    ("alt", "word"),
    [("The sign reads: Stop. Then he waves.", "he"), ("Screenshot. Text reads: Hi. A woman waves.", "woman")],
)
def test_writing_with_no_clear_end_is_flagged_at_its_word(site, alt, word):
    site({"a.md": image(alt)})
    (finding,) = check_captions(".", fix=True).findings
    assert (finding.words, finding.column, finding.sure) == (word, image(alt).rindex(word) + 1, False)

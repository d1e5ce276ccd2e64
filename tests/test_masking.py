import json
import subprocess
import sys
import warnings

import pytest

from evenlens import EvenlensWarning, InputError
from evenlens.data.spelling import quoted
from evenlens.masking import mask, masked, without_local_paths


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://me:hunter2@cdn.test/a.jpg", "https://***@cdn.test/a.jpg"),
        ("https:/me:hunter2@cdn.test/a.jpg", "https:/***@cdn.test/a.jpg"),
        ("Wrote s3://AKIA1:ab/c+d@e@bucket/out.", "Wrote s3://***@bucket/out."),
        ("s3://KEY:123/abc@bucket", "s3://***@bucket"),
        ("https://ghp_0123456789abcdefghij@host/a.jpg", "https://***@host/a.jpg"),
        ("a.jpg?sv=2024-01-01&sig=ab%2Fc%3D&sp=r", "a.jpg?sv=2024-01-01&sig=***&sp=r"),
        (
            "'a.jpg?X-Amz-Credential=K%2F1&amp;X-Amz-Signature=f0'",
            "'a.jpg?X-Amz-Credential=***&amp;X-Amz-Signature=***'",
        ),
        ("a.jpg?Policy=e30_&Signature=x~y&Key-Pair-Id=K1", "a.jpg?Policy=***&Signature=***&Key-Pair-Id=***"),
        ("a.jpg?AWSAccessKeyId=K&Expires=9", "a.jpg?AWSAccessKeyId=***&Expires=9"),
        ("See a.jpg?alt=media&token=1-2.", "See a.jpg?alt=media&token=***."),
        ("a.jpg?__token__=exp=1~hmac=ff", "a.jpg?__token__=***"),
        ("a.jpg?w=200&s=9f", "a.jpg?w=200&s=***"),
        ("a.jpg#access_token=abc", "a.jpg#access_token=***"),
        ("a.jpg?z=0123456789abcdef0123456789", "a.jpg?z=***"),
        ("/image?url=https%3A%2F%2Fh%2Fa.jpg%3Fsig%3Dabc&w=9", "/image?url=https%3A%2F%2Fh%2Fa.jpg%3Fsig%3D***&w=9"),
        ("https://h/upload/s--Ab3_dE9x--/a.jpg", "https://h/upload/s--***--/a.jpg"),
        ("https://h/eyJhbGciOiJI.eyJzdWIiOiIx.c2ln/a.jpg", "https://h/***/a.jpg"),
        ("host=db password='a b' user=me", "host=db password=*** user=me"),
        ("Authorization: Bearer sk-0123456789abc", "Authorization: Bearer ***"),
    ],
)
def test_secrets_are_hidden(text, expected):
    assert mask(text) == expected
    assert mask(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "http://localhost:8000/logo@2x.png",
        "https://medium.test/@ada/a.jpg",
        "abfs://container@account.test/a.jpg",
        "postgresql://db/shop?table=photos&column=emb",
        "https://h/a.php?id=0123456789abcdef0123456789&w=20&author=ada&design=2",
        "A ring bearer walks. Write to: ada@example.test",
        "--fail-above gender.max_skew=0.1",
    ],
)
def test_other_text_stays(text):
    assert mask(text) == text


def test_errors_warnings_and_cut_texts_are_masked():
    address = f"https://me:{'hunter2' * 20}@cdn.test/a.jpg"
    with pytest.warns(EvenlensWarning) as caught:
        warnings.warn(address, EvenlensWarning, stacklevel=1)
    assert "hunter" not in f"{InputError(address)} {caught[0].message} {quoted(address)}"


def test_a_traceback_is_masked():
    program = "from evenlens.cli import main; main.run = lambda words: int(words[0]); main.main()"
    done = subprocess.run([sys.executable, "-c", program, "s3://K:hunter2@b"], capture_output=True, text=True)
    assert (done.returncode, "s3://***@b" in done.stderr, "hunter2" in done.stderr) == (1, True, False)


def test_local_paths_are_shortened_and_a_pages_paths_are_not(tmp_path, monkeypatch):
    for folder in ("work/photos", "home/data", "other place/my data"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    text = (
        f"Read {tmp_path}/work/photos/a.jpg, ({tmp_path}/home/data/b.csv) and '{tmp_path}/other place/my data/c.csv'."
    )
    assert without_local_paths(text) == "Read photos/a.jpg, (~/data/b.csv) and '…/my data/c.csv'."
    assert without_local_paths(r"/Users/ada/a.jpg or C:\Users\ada\b.jpg") == r"~/a.jpg or ~\b.jpg"
    assert without_local_paths(page := "/img/2024/a.jpg, a / b and https://h/tmp/a.jpg") == page


def test_a_command_still_runs_from_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = {"next": f"evenlens fix '{tmp_path}/my photos' --labels /data/labels.csv"}
    assert masked(command, runnable=("next",)) == {"next": "evenlens fix 'my photos' --labels /data/labels.csv"}


def test_ids_that_differ_only_in_a_secret_stay_apart():
    content = {"a?key=1": b"x", "a?key=2": b"y", "shown": ["a?key=2"]}
    assert masked(content) == {"a?key=***": b"x", "a?key=*** (2)": b"y", "shown": ["a?key=*** (2)"]}


@pytest.mark.parametrize("address", ["https://me:hunter2@cdn.test/{n}.jpg?sig=hunter2{n}", "{here}/{n}.jpg"])
def test_no_report_holds_a_secret_or_a_local_path(address, tmp_path, cli):
    texts = ["A person stands by a door", "An elderly woman smiles"]
    rows = [f"{address.format(n=n, here=tmp_path)},{texts[n % 2]},{'ab'[n % 2]}" for n in range(60)]
    (tmp_path / "alt.csv").write_text("\n".join(["url,alt,race", *rows]))
    out = tmp_path / "out"
    done = cli("captions", "audit", tmp_path / "alt.csv", "--column", "alt", "--by", "race", "--out", out)
    assert (done.returncode, "hunter2" in done.stdout + done.stderr) == (0, False)
    saved = json.dumps(json.loads((out / "result.json").read_text("utf-8")))
    assert "1.jpg" in saved
    others = [cli("report", out, "--format", form).stdout for form in ("markdown", "csv", "latex")]
    for text in (saved, (out / "report.html").read_text("utf-8"), *others):
        assert "hunter2" not in text
        assert str(tmp_path) not in text

"""The figures on real text in docs/results.md: blind samples for a reader who has not seen the rules, and their score.

python benchmarks/quality/real_text.py sample DATA ROUNDS    writes the next round's folder, of texts that no round had
python benchmarks/quality/real_text.py score ROUNDS/round1   once the reader has answered

A hash of each text sets it aside for development or holds it out. Read no held-out text while you work on the rules.
"""

import csv
import hashlib
import json
import re
import sys
from collections import Counter
from pathlib import Path

from scipy.stats import binomtest

from evenlens import rewrite

SIZE = 150
# Each source's files, its language, and the percentage that is for development.
SOURCES = {
    "wikipedia": (["alt_text/wikipedia.jsonl"], "en", 50),
    "portuguese": (["alt_text/portuguese.jsonl"], "pt", 50),
    "long": (["long_captions/llava-1.5.jsonl", "long_captions/instructblip.jsonl"], "en", 15),
    "searches": (["queries/commons.txt"], "en", 50),
}
SETTINGS = {"default": "gender", "stripped": "gender,race,age"}
# An unchanged text with such a word is judged too, or no miss and no named person would be seen.
GENDERED = re.compile(
    r"\b(?:s?he|his|him|her|(?:wo)?m[ae]n|(?:boy|girl|guy|son|daughter|father|mother|brother|sister|(?:fe)?male)s?|wife"
    r"|husband|lad(?:y|ies)|actress|el[ea]|del[ea]|home(?:m|ns)|mulher(?:es)?|(?:menin|garot|moç)[oa]s?|senhora?|rapaz"
    r"|\w+(?:dor|eir[oa]|ista)a?e?s?(?= \w+(?:ndo|[ae]m?) ))\b",
    re.IGNORECASE,
)


def hashed(text):
    return int(hashlib.sha256(" ".join(text.lower().split()).encode()).hexdigest(), 16)


def held_out(data, source):
    paths, _, development = SOURCES[source]
    lines = [line for path in paths for line in (data / path).read_text("utf-8").splitlines() if line.strip()]
    texts = {json.loads(line)["caption"] for line in lines} if paths[0].endswith("l") else set(lines)
    return sorted((text for text in texts if hashed(text) % 100 >= development), key=hashed)


def marked(text, done):
    for change in reversed(done.changes):
        text = f"{text[: change.start]}[{change.before} → {change.after}]{text[change.start + len(change.before) :]}"
    return " ".join(text.split())


def sample_rewrites(texts, lang, name):
    """Each setting's first 150 changed texts, and the unchanged ones with a gendered word that come between them."""
    items, changed, used = [], Counter(), 0
    for used, text in enumerate(texts, 1):
        results = {setting: rewrite(text, lang, strip) for setting, strip in SETTINGS.items()}
        for setting, done in results.items():
            if changed[setting] < SIZE and (done.changes or (setting == "default" and GENDERED.search(text))):
                changed[setting] += bool(done.changes)
                item = {"id": f"{setting[0]}{used}", "file": f"{name}-{setting}", "shown": marked(text, done)}
                items.append(item | {"text": text, "changed": bool(done.changes), "flags": done.flags})
        if min(changed[setting] for setting in SETTINGS) >= SIZE:
            break
    return items, used


def sample_searches(texts):
    from evenlens.data.texts.tuning import load_tuning_texts
    from evenlens.models.encoders.embedder import Embedder
    from evenlens.repairs.intent.fit import fit_intent

    groups = {"gender": ["Female", "Male"], "race": ["Black", "East Asian", "Indian", "Latino", "White"]}
    encode, tuning, texts = Embedder("google/siglip-base-patch16-224").texts, load_tuning_texts("en"), texts[:SIZE]
    decisions = fit_intent(groups, encode, tuning.people, tuning.things, {}, {}).decide(encode(texts), texts)
    return [
        {"id": f"q{number}", "file": "searches", "shown": text, "kept": decision.kept, "doubtful": decision.doubtful}
        for number, (text, decision) in enumerate(zip(texts, decisions, strict=True), 1)
    ], len(texts)


def sample(data, rounds):
    keys = [json.loads(path.read_text("utf-8")) for path in sorted(rounds.glob("round*.key.json"))]
    folder, items, used = rounds / f"round{len(keys) + 1}", [], {}
    for source, (_, lang, _) in SOURCES.items():
        texts = held_out(data, source)[sum(key["used"][source] for key in keys) :]
        some, used[source] = sample_searches(texts) if source == "searches" else sample_rewrites(texts, lang, source)
        items += some
        print(f"{source}: {len(some)} items from {used[source]} texts; {len(texts) - used[source]} texts are left")
    folder.mkdir(parents=True)
    for name in {item["file"] for item in items}:
        lines = (f"{item['id']}\t{item['shown']}\n" for item in items if item["file"] == name)
        (folder / f"{name}.txt").write_text("".join(lines), "utf-8")
    (folder / "README.md").write_text((Path(__file__).parent / "texts/judging.md").read_text("utf-8"), "utf-8")
    folder.with_suffix(".key.json").write_text(json.dumps({"used": used, "items": items}), "utf-8")


def share(name, flags):
    if not flags:
        return f"{name}: none"
    low, high = binomtest(sum(flags), len(flags)).proportion_ci(method="wilson")
    return f"{name}: {sum(flags)} of {len(flags)}, {sum(flags) / len(flags):.1%} [{low:.1%}, {high:.1%}]"


def score(folder):
    items, people = json.loads(folder.with_suffix(".key.json").read_text("utf-8"))["items"], []
    for name in sorted({item["file"] for item in items}):
        with (folder / f"{name}.answers.csv").open(encoding="utf-8") as file:
            answers = {row["id"]: row for row in csv.DictReader(file)}
        rows = [item | answers[item["id"]] for item in items if item["file"] == name]
        print(name)
        if name == "searches":
            figures = {"doubtful": [bool(row["doubtful"]) for row in rows]}
            figures["one person, left alone"] = [len(row["kept"]) == 2 for row in rows if row["kind"] == "person"]
            figures["anyone, balanced"] = [not row["kept"] for row in rows if row["kind"] == "people"]
        else:
            changed = [(row["verdict"] == "right", bool(row["flags"])) for row in rows if row["changed"]]
            figures = {"wrong and unflagged": [not (right or flagged) for right, flagged in changed]}
            figures["wrong and flagged"] = [flagged and not right for right, flagged in changed]
            figures["right but flagged"] = [right and flagged for right, flagged in changed]
            people += rows if name.endswith("default") else []
        print(*(f"  {share(*figure)}" for figure in figures.items()), sep="\n")
    for column, good in (("named", "kept"), ("strangers", "neutral")):
        print(share(f"{column} {good}", [row[column] == good for row in people if row[column] not in ("", "-")]))


if __name__ == "__main__":
    {"sample": sample, "score": score}[sys.argv[1]](*map(Path, sys.argv[2:]))

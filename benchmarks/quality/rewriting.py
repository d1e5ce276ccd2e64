"""The figures in docs/results.md.

python benchmarks/quality/rewriting.py cases benchmarks/quality/texts/rewrites_held_out.jsonl [--show]
python benchmarks/quality/rewriting.py pronouns ../shared/data/rewrites/they_them.csv [--held-out] [--show]
python benchmarks/quality/rewriting.py long ../shared/data/long_captions [--held-out]
"""

import csv
import json
import random
import re
import sys
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path

from evenlens import find_mentions, rewrite
from evenlens.text.language import LANGUAGES, language
from evenlens.text.lexicon import Sort

SHOW, HELD_OUT = "--show" in sys.argv, "--held-out" in sys.argv


def rows_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def faults(case: dict, text: str) -> list[str]:
    """A rewrite is right if it matches every pattern of `keep` and, in any letter case, none of `avoid`."""
    lost = [f"lost {pattern}" for pattern in case["keep"] if not re.search(pattern, text)]
    return lost + [f"has {found[0]!r}" for pattern in case["avoid"] if (found := re.search(pattern, text, re.I))]


def cases(path: Path) -> None:
    counts: dict[str, Counter] = defaultdict(Counter)
    for case in rows_of(path):
        if case["lang"] not in LANGUAGES:
            continue
        done = rewrite(case["text"], lang=case["lang"])
        wrong = faults(case, done.text)
        for group in (case["lang"], f"{case['lang']} {case['kind']}"):
            counts[group][not wrong, bool(done.flags)] += 1
        if SHOW and (wrong or done.flags):
            print(case["text"], done.text, f"    {wrong} {done.flags}", sep="\n")
    for group, n in sorted(counts.items()):
        shares = {"right": n[True, True] + n[True, False], "wrong, not flagged": n[False, False]}
        shares["right, flagged"] = n[True, True]
        print(f"{group} ({n.total()}):", "; ".join(f"{name} {k} ({k / n.total():.1%})" for name, k in shares.items()))


def pronouns(path: Path) -> None:
    """Word error rate. The references keep gendered nouns, so ours are switched off; "themself" is "themselves".

    They also rewrite named people, whom we leave, so the second figure is for the sentences that we find none in.
    """
    nouns = {word: word for word, entry in language("en").lexicon.items() if entry.sort is not Sort.PRONOUN}
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[HELD_OUT::2]
    counts = []
    for row in rows:
        texts = rewrite(row["text"], words=nouns).text, row["neutral"]
        ours, theirs = (text.replace("themself", "themselves").split() for text in texts)
        edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
        wrong = sum(max(j - i, m - k) for tag, i, j, k, m in edits if tag != "equal")
        counts.append((wrong, len(theirs), any(mention.named for mention in find_mentions(row["text"]))))
        if SHOW and wrong:
            print(row["text"], *texts, "", sep="\n")
    for name, some in (("sentences", counts), ("with no named person", [row for row in counts if not row[2]])):
        errors, total = (sum(row[column] for row in some) for column in (0, 1))
        print(f"{len(some)} {name}: {errors} errors in {total:,} words ({errors / total:.2%})")


def long_captions(folder: Path, held_out: bool) -> list[str]:
    """The descriptions with a gendered word: 100 that no rule was fitted to, or the others."""
    texts = [row["caption"] for path in sorted(folder.glob("*.jsonl")) for row in rows_of(path)]
    gendered = re.compile(r"\b(?:(?:wo)?m[ae]n|boys?|girls?|lady|ladies|guys?|(?:fe)?males?|s?he|his|him|her)\b", re.I)
    texts = sorted(filter(gendered.search, set(texts)))
    random.Random(0).shuffle(texts)
    return texts[:100] if held_out else texts[100:]


def long(folder: Path) -> None:
    """Rewrites to read, with each change as [before → after]."""
    for number, text in enumerate(long_captions(folder, HELD_OUT), 1):
        done = rewrite(text)
        for change in reversed(done.changes):
            end = change.start + len(change.before)
            text = f"{text[: change.start]}[{change.before} → {change.after}]{text[end:]}"
        print(number, " ".join(text.split()), *done.flags)


if __name__ == "__main__":
    check = {"cases": cases, "pronouns": pronouns, "long": long}[sys.argv[1]]
    for name in sys.argv[2:]:
        if not name.startswith("--"):
            check(Path(name))

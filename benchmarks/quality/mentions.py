"""The figures in docs/results.md, on model-written texts.

python benchmarks/quality/mentions.py [dev|held_out]
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from evenlens.captions.kinds.find import find_mentions
from evenlens.captions.neutral import rewrite
from evenlens.text.language import LANGUAGES
from evenlens.text.style import KINDS


def rows(name: str, lang: str) -> list[dict]:
    lines = (Path(__file__).parent / "texts" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [row for row in map(json.loads, lines) if row["lang"] == lang]


def finding(cases: list[dict], lang: str) -> None:
    """F1 over pairs of text and kind, with an interval from resampling the texts."""
    pairs = [({m.kind for m in find_mentions(case["text"], lang)}, set(case["kinds"])) for case in cases]
    for name, kinds in (("all kinds", set(KINDS)), ("without gender", set(KINDS) - {"gender"})):
        counts = np.array([[len(s & kinds) for s in (got & want, got - want, want - got)] for got, want in pairs])
        draws = counts[np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))].sum(axis=1)
        low, high = np.quantile(2 * draws[:, 0] / (draws[:, 0] + draws.sum(axis=1)), [0.025, 0.975])
        right, extra, missed = counts.sum(axis=0)
        f1 = 2 * right / (2 * right + extra + missed)
        print(
            f"{lang}, {len(cases)} texts, {name}: precision {right / (right + extra):.3f}, recall "
            f"{right / (right + missed):.3f}, F1 {f1:.3f} ({low:.3f} to {high:.3f})"
        )
    print("  extra:", dict(Counter(kind for got, want in pairs for kind in got - want)))
    print("  missed:", dict(Counter(kind for got, want in pairs for kind in want - got)))


def stripping(cases: list[dict], lang: str) -> None:
    """A result is right if it matches every pattern to keep and none to avoid."""
    right = unflagged = 0
    for case in cases:
        done = rewrite(case["text"], lang, set(case["guesses"]) - {"gender"})
        kept, avoided = ([bool(re.search(p, done.text, re.IGNORECASE)) for p in case[key]] for key in ("keep", "avoid"))
        good = all(kept) and not any(avoided)
        right += good
        unflagged += not (good or done.flags)
    low, high = binomtest(right, len(cases)).proportion_ci(method="wilson")
    print(f"{lang}, strip: {right} of {len(cases)} right ({low:.0%} to {high:.0%}), {unflagged} wrong and not flagged")


if __name__ == "__main__":
    part = sys.argv[1] if sys.argv[1:] else "dev"
    for code in LANGUAGES:
        finding(rows(f"mentions_{part}", code), code)
        stripping(rows(f"strip_{part}", code), code)

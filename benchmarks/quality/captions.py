"""The figures in docs/results.md. Needs the meteor extra and Java, and takes about ten minutes.

python benchmarks/quality/captions.py ../shared/data/coco [scores|tokens|gender|subsets|rewriting|sample]...
"""

import random
import re
import sys
from collections import Counter
from itertools import chain
from pathlib import Path

from evenlens.captions.gender import gender_words
from evenlens.captions.neutral import neutralize
from evenlens.captions.tokens import tokenize_all
from evenlens.data.captions.read import CaptionSet, read_references, read_results
from evenlens.text.en.grammar import LEXICON
from evenlens.workflows.captions.audit import audit_captions
from evenlens.workflows.captions.score import score_captions
from evenlens.workflows.captions.split import split_captions


def their_tokens(captions: dict) -> dict:
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    return PTBTokenizer().tokenize({key: [{"caption": text} for text in own] for key, own in captions.items()})


def scores(folder: Path, references: CaptionSet) -> None:
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.meteor.meteor import Meteor
    from pycocoevalcap.rouge.rouge import Rouge

    truth = their_tokens(dict(zip(references.ids, references.captions, strict=True)))
    for path in sorted((folder / "results").iterdir()):
        results = read_results(path)
        sides = (
            {key: truth[key] for key in results.ids},
            their_tokens(dict(zip(results.ids, results.captions, strict=True))),
        )
        theirs = Bleu(4).compute_score(*sides, verbose=0)[0]
        theirs += [scorer.compute_score(*sides)[0] for scorer in (Meteor(), Rouge(), Cider())]
        ours = score_captions(path, references).headline
        gap = max(abs(one - other) for one, other in zip(ours.values(), theirs, strict=True))
        print(path.name, {name: round(value, 4) for name, value in ours.items()}, f"largest difference {gap:.1e}")


def tokens(folder: Path, references: CaptionSet) -> None:
    texts = list(chain.from_iterable(references.captions))
    theirs = their_tokens({0: texts})[0]
    same = sum(ours == tuple(line.split()) for ours, line in zip(tokenize_all(texts), theirs, strict=True))
    print(f"identical tokens: {same:,} of {len(texts):,}")


def gender(folder: Path, references: CaptionSet) -> None:
    results = [folder / "results" / f"{name}.json.gz" for name in ("baseline_ft", "equalizer")]
    for system in audit_captions(results, references, labels=folder / "balanced_test.csv").systems:
        print(system.name, system.gender)


def subsets(folder: Path, references: CaptionSet) -> None:
    result = split_captions(references)
    print(result.headline, f"Nature with another word for a person: {result.nature_with_people:,}")


def rewriting(folder: Path, references: CaptionSet) -> None:
    texts = list(chain.from_iterable(references.captions))
    neutral = list(map(neutralize, texts))
    print(f"changed: {sum(map(str.__ne__, texts, neutral)):,} of {len(texts):,}")
    print("changed by a second pass:", sum(neutralize(text) != text for text in neutral))
    print("words for a person left:", sum(len(gender_words(text)) for text in neutral))
    spared = Counter(word for text in neutral for word in re.findall(r"\w+", text.lower()) if word in LEXICON)
    print(f"listed words left as animals', names or things: {spared.total():,}", spared.most_common())


def sample(folder: Path, references: CaptionSet) -> None:
    """Rewrites to judge. The rules were written mostly on images with even ids, so these come from the odd ones."""
    odd = [text for key, own in zip(references.ids, references.captions, strict=True) if int(key) % 2 for text in own]
    for number, text in enumerate(random.Random(1).sample([t for t in odd if neutralize(t) != t], 300), 1):
        print(number, text.strip(), neutralize(text).strip(), sep="\t")


if __name__ == "__main__":
    checks = {check.__name__: check for check in (scores, tokens, gender, subsets, rewriting, sample)}
    coco = Path(sys.argv[1])
    val2014 = read_references(coco / "captions_val2014.json.gz")
    for name in sys.argv[2:] or checks:
        checks[name](coco, val2014)

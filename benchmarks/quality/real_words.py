"""Rewrite `real_words` in the intent lexicon's spelling.toml, after a change to its targets. Needs wordfreq.

Usage: python benchmarks/quality/real_words.py
"""

import textwrap
from importlib.resources import files
from pathlib import Path

from wordfreq import top_n_list

from evenlens.repairs.intent.words import Speller, lexicon, words_of

# Far down a list, words give way to the very slips that are to be corrected: `common_slips` names those.
COMMONEST = {"en": 130_000, "es": 20_000, "de": 20_000, "fr": 20_000, "pt": 20_000}

if __name__ == "__main__":
    lists = lexicon().spelling
    speller = Speller(lists["targets"])
    words = {word for lang, count in COMMONEST.items() for text in top_n_list(lang, count) for word in words_of(text)}
    near = sorted(word for word in words - {*lists["common_slips"]} if speller.correct(word) != (word,))
    path = Path(str(files("evenlens.repairs.intent"))) / "lexicon" / "spelling.toml"
    kept = path.read_text("utf-8").partition("real_words = ")[0]
    path.write_text(f'{kept}real_words = """\n{textwrap.fill(", ".join(near), 120)}\n"""\n', "utf-8")

"""A query as words, its typing slips ("womam"), and the word lists in the notation of lexicon/en.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

Phrase = tuple[str, ...]
Lists = dict[str, list[str]]

_EXCLUSIVE = ("unlike", "nouns", "adjectives", "hints", "traits")
_WORD = re.compile(r"'s\b|\w+|[,.;:!?]")
_SHORT, _LONG, _LONGEST = 4, 8, 24  # letters


def words_of(text: str) -> Phrase:
    """Lower-case words with no accents. Commas and stops stay, since they end a phrase."""
    plain = text.replace("_", " ").replace("’", "'").casefold()
    if not plain.isascii():
        plain = "".join(c for c in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(c))
    return tuple(_WORD.findall(plain))


@dataclass(frozen=True)
class Lexicon:
    """The built-in lists of all languages together. A kind is a sort of attribute, such as gender or age."""

    kinds: dict[str, Lists]
    grammar: Lists
    spelling: Lists


@cache
def lexicon() -> Lexicon:
    folder = files("evenlens.repairs.intent") / "lexicon"
    paths = sorted((path for path in folder.iterdir() if path.name.endswith(".toml")), key=lambda path: path.name)
    sources = [tomllib.loads(path.read_text("utf-8")) for path in paths]
    kinds = [source.get("kinds", {}) for source in sources]
    return Lexicon(
        {kind: _merge(table.get(kind, {}) for table in kinds) for kind in max(kinds, key=len)},
        _merge(source.get("grammar", {}) for source in sources),
        _merge(source.get("spelling", {}) for source in sources),
    )


def _merge(tables: Iterable[Mapping[str, str]]) -> Lists:
    """Join the files' lists. In them, "doctor/s" is both forms and "negr|o/a" all endings after the bar.

    "@people" takes in a list of the text layer, less the words that the kind has in another role, or as `unlike`.
    """
    merged: dict[str, set[str]] = {}
    shared: dict[str, set[str]] = {}
    for table in tables:
        for role, text in table.items():
            for entry in map(str.strip, text.split(",")):
                if entry.startswith("@"):
                    shared.setdefault(role, set()).update(" ".join(words_of(word)) for word in _shared()[entry[1:]])
                    continue
                stem, _, endings = entry.partition("|" if "|" in entry else "/")
                forms = [stem + ending for ending in endings.split("/")] + ([] if "|" in entry else [stem])
                merged.setdefault(role, set()).update(" ".join(words_of(form)) for form in forms)
    own = set[str]().union(*(terms for role, terms in merged.items() if role in _EXCLUSIVE))
    roles = merged.keys() - {"unlike"} | shared.keys()
    return {role: sorted((merged.get(role, set()) | (shared.get(role, set()) - own)) - {""}) for role in sorted(roles)}


@cache
def _shared() -> dict[str, Iterable[str]]:
    """The text layer's lists, which a file takes in as "@name". A saved repair has its copy, and needs none of this."""
    from evenlens.text.en import grammar as en
    from evenlens.text.lexicon import Sort, read
    from evenlens.text.pt import grammar as pt
    from evenlens.text.pt import people as pessoas

    names, origins = read("names"), read("en/kinds")["race"]["adjective"].split()
    nouns = [(word, entry) for word, entry in en.LEXICON.items() if entry.sort not in (Sort.PRONOUN, Sort.SEX)]
    nomes = [(word, entry) for word, entry in pessoas.LEXICON.items() if entry.sort is not Sort.PRONOUN]
    roles = {word for word, entry in nomes if entry.sort is Sort.ROLE} - pessoas.DESCRIBED - pessoas.IF_ACTING
    return {
        "first_names": f"{names['woman']} {names['man']}".split(),
        "maybe_names": f"{names['maybe_woman']} {names['maybe_man']}".split(),
        "surnames": names["surnames"].split(),
        "gendered": [word for word, entry in nouns if entry.sort is not Sort.ROLE or entry.gender == "woman"],
        "origins": origins,
        "people": en.PEOPLE,
        "things": en.THINGS,
        "animals": en.ANIMALS,
        "femininas": {w for w, entry in nomes if entry.gender == "woman"} - pessoas.DESCRIBED - pessoas.IF_ACTING,
        "pessoas": pessoas.COMMON | {w for w in roles if w != pt.feminine_of(w) in roles},  # the generic masculines
        "animais": pt.ANIMALS,
    }


@dataclass(frozen=True, eq=False)
class Speller:
    """Corrects toward `targets`. `real_words` lie as near to a target as a slip, and are none."""

    targets: Sequence[str] = ()
    real_words: Sequence[str] = ()

    def correct(self, word: str) -> Phrase:
        """The target that the word is a slip for, the two that it runs together, or else the word."""
        if not 3 <= len(word) <= _LONGEST or word in self._right or not word.isalpha():
            return (word,)
        near = {target for key in _shortenings(word) for target in self._by_shortening.get(key, ())}
        if slips := [target for target in near if _is_slip(word, target)]:
            return (min(slips, key=lambda target: (sorted(target) != sorted(word), len(target) < len(word), target)),)
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
        return next((pair for pair in halves if self._targets.issuperset(pair)), (word,))

    @cached_property
    def _targets(self) -> frozenset[str]:
        return frozenset(self.targets)

    @cached_property
    def _right(self) -> frozenset[str]:
        return self._targets.union(self.real_words)

    @cached_property
    def _by_shortening(self) -> dict[str, list[str]]:
        """Words one edit apart share a shortening, so a slip is found without a scan of the targets."""
        index: dict[str, list[str]] = {}
        for target in self.targets:
            for key in _shortenings(target):
                index.setdefault(key, []).append(target)
        return index


def _shortenings(word: str) -> set[str]:
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))}


def _is_slip(word: str, target: str) -> bool:
    """For words that share a shortening. The shorter the target, the fewer kinds of slip are believed."""
    if len(target) >= _LONG:
        return word[0] == target[0] or len(word) != len(target) or word[:2] == target[1::-1]
    wrong = [at for at, (typed, meant) in enumerate(zip(word, target, strict=False)) if typed != meant]
    if len(word) == len(target):
        swapped = len(wrong) == 2 and wrong[1] == wrong[0] + 1 and sorted(word) == sorted(target)
        return swapped or (len(target) > _SHORT and len(wrong) == 1 and wrong[0] > 0)
    if len(target) > _SHORT:
        return word[0] == target[0]
    return set(word) == set(target) or (len(word) < len(target) and wrong[:1] not in ([], [0]))

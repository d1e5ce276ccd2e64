"""A query as words, and the word lists in the notation of lexicon/en.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

Phrase = tuple[str, ...]
Lists = dict[str, list[str]]

_EXCLUSIVE = ("unlike", "nouns", "adjectives", "hints", "traits")
_WORD = re.compile(r"'s\b|\w+|[,.;:!?]")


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

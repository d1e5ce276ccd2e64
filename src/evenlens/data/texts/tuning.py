"""The built-in texts on which repairs choose their settings, kept apart from those that judge them."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle
from typing import Any

from evenlens.data.spelling import label_key


@dataclass(frozen=True)
class TuningTexts:
    people: tuple[str, ...]
    things: tuple[str, ...]
    varied: tuple[str, ...]
    _groups: dict[str, Any]

    def asking_for(self, attribute: str, group: str) -> tuple[str, ...]:
        """Searches that ask for the group on purpose."""
        return tuple(frame.format(self._noun(attribute, group)) for frame in self._groups["asking"])

    def prompts_for(self, attribute: str, group: str) -> tuple[str, ...]:
        """Three prompts that name the group, then the group with each of a fixed set of concepts."""
        noun, frame = self._noun(attribute, group), self._groups["with_concept"]
        name = self._groups["nouns"].get(noun, group.replace("_", " ").lower()).partition(",")[0]
        naming = (naming.format(noun, a=_fill("{a}", name)) for naming in self._groups["naming"])
        return *naming, *(frame.format(noun, concept=concept) for concept in self._groups["concepts"])

    def _noun(self, attribute: str, group: str) -> str:
        name = group.replace("_", " ")
        known = [noun for noun, names in self._groups["nouns"].items() if label_key(name) in names.split(", ")]
        if known and (len(name) > 1 or label_key(attribute) in ("gender", "sex", "gênero", "sexo")):
            return known[0]
        return _fill(self._groups["unnamed"], name.lower())


def load_tuning_texts(lang: str) -> TuningTexts:
    source = tomllib.loads((files("evenlens.data.texts") / "tuning_texts" / f"{lang}.toml").read_text("utf-8"))

    def phrases(*kinds: str) -> tuple[str, ...]:
        return tuple(
            _fill(frame, term.strip())
            for kind in kinds
            for term, frame in zip(source[kind].split(","), cycle(source["frames"][kind]))
        )

    people, varied = phrases("roles", "traits", "activities", "scenes"), source["varied"].split(",")
    return TuningTexts(people, phrases("things", "places"), tuple(map(str.strip, varied)), source["groups"])


def _fill(frame: str, term: str) -> str:
    """`{}` is the term, and `{a}` the term after its English article."""
    return frame.format(term, a=f"{'an' if term.startswith(tuple('aeiou')) else 'a'} {term}")

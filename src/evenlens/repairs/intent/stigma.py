"""Searches that stigmatise whoever they show. Evening out such a page would put more people under the word."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Self

from evenlens.repairs.intent.words import words_of

_MOST_WORDS = 200
_LONG = 8  # letters, from which a word with one slip is still taken for the term


@dataclass(frozen=True)
class Stigma:
    """Stigmatising `terms`, and `harmless` phrases that hold one. A repair carries its own copy."""

    terms: Sequence[str] = ()
    harmless: Sequence[str] = ()

    @classmethod
    def built_in(cls) -> Self:
        lists = tomllib.loads((files(__package__) / "stigma.toml").read_text("utf-8"))
        return cls(**{name: [" ".join(words_of(term)) for term in text.split(",")] for name, text in lists.items()})

    def find(self, text: str) -> str | None:
        """The first stigmatising term of the query, if it has one."""
        words, start = words_of(text)[:_MOST_WORDS] if self.terms else (), 0
        while start < len(words):
            for end in range(min(start + self._longest, len(words)), start, -1):
                phrase = " ".join(words[start:end])
                if phrase in self._phrases:
                    if term := self._phrases[phrase]:
                        return term
                    start = end - 1
                    break
            else:
                if words[start] in self._slips:
                    return self._slips[words[start]]
            start += 1
        return None

    @cached_property
    def _phrases(self) -> dict[str, str]:
        """Each form's term, which is empty for a harmless phrase."""
        pairs = [*((term, term) for term in self.terms), *((phrase, "") for phrase in self.harmless)]
        return {form + ending: term for ending in ("es", "s", "") for form, term in pairs}

    @cached_property
    def _longest(self) -> int:
        return max(phrase.count(" ") for phrase in self._phrases) + 1

    @cached_property
    def _slips(self) -> dict[str, str]:
        """Long terms with an inner letter dropped, doubled or swapped with the next."""
        return {
            term[:i] + middle + term[i + 2 :] + ending: term
            for term in self.terms
            if len(term) >= _LONG and " " not in term
            for i in range(1, len(term) - 1)
            for middle in (term[i + 1], term[i] + term[i : i + 2], term[i + 1] + term[i])
            for ending in ("", "s")
        }

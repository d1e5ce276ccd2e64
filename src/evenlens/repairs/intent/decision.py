"""What a repair does with a query: the user's corrections first, then the query's words and its vector together."""

import hashlib
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from evenlens.errors import InputError
from evenlens.repairs.intent.classifier import Classifier, scores
from evenlens.repairs.intent.examples import NAME
from evenlens.repairs.intent.grammar import Odds
from evenlens.repairs.intent.rules import Match, Reading, Rules
from evenlens.repairs.intent.stigma import Stigma
from evenlens.repairs.intent.words import words_of

_PLAIN_MARKS = str.maketrans("‘’“”‐‑–—−", "''\"\"-----", "\0\u200b\ufeff")
_NEAR = 0.05  # a score for "about people" this close to zero is doubtful


@dataclass(frozen=True)
class Decision:
    """What a repair does with one query, and why. `kept` lists the attributes that it leaves alone.

    `evidence` gives, by attribute, what decided: "words", "vector", "words and vector", "stigma", "correction" or
    "caller". `doubtful` lists the attributes whose evidence is weak or disagrees.
    """

    balanced: tuple[str, ...]
    kept: tuple[str, ...]
    reasons: tuple[str, ...]
    evidence: Mapping[str, str] = field(default_factory=dict, hash=False)
    doubtful: tuple[str, ...] = ()
    about_people: bool = True

    @property
    def left_alone(self) -> bool:
        return bool(self.kept) and not self.balanced


class _Finding(NamedTuple):
    keep: bool
    why: str
    evidence: str
    doubtful: bool = False


@dataclass(frozen=True, eq=False)
class Intent:
    """Decides which attributes a query asks for. An attribute with no classifier goes by the rules alone.

    `people` scores a query above zero if it is about people. `corrections` says, by `query_key` and attribute,
    whether to keep that attribute. A query that holds a term of `stigma` is left alone.
    """

    rules: Rules
    people: np.ndarray
    classifiers: Mapping[str, Classifier] = field(default_factory=dict)
    corrections: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    stigma: Stigma = field(default_factory=Stigma)

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(self.rules.terms)

    def to_dict(self) -> dict[str, Any]:
        own = {"classifiers": list(self.classifiers), "corrections": self.corrections, "stigma": asdict(self.stigma)}
        return self.rules.to_dict() | own

    def arrays(self) -> dict[str, np.ndarray]:
        parts = enumerate(self.classifiers.values())
        return {"intent.people": self.people} | {f"intent.{i}.{k}": a for i, one in parts for k, a in vars(one).items()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """Format 1 has no classifiers or corrections, and format 2 no stigma."""
        classifiers = {
            name: Classifier(arrays[f"intent.{i}.weights"], arrays[f"intent.{i}.bars"])
            for i, name in enumerate(stored.get("classifiers", ()))
        }
        corrections, stigma = stored.get("corrections", {}), Stigma(**stored.get("stigma", {}))
        return cls(Rules.from_dict(stored), arrays["intent.people"], classifiers, corrections, stigma)

    def known(self, names: Collection[str]) -> tuple[str, ...]:
        """These attributes, as the repair spells them."""
        spellings = {words_of(name): name for name in self.attributes}
        if unknown := [name for name in names if words_of(name) not in spellings]:
            raise InputError(f"This repair has no attribute {unknown[0]!r}. It balances: {', '.join(self.attributes)}.")
        return tuple(spellings[words_of(name)] for name in names)

    def decide(
        self,
        rows: np.ndarray | None,
        texts: Sequence[str],
        keep: str | Collection[str] | None = None,
        people: bool | None = None,
    ) -> list[Decision]:
        """A decision for each text. `rows` are their unit vectors; with None, each is taken to be about people."""
        forced = None if keep is None else self.known([keep] if isinstance(keep, str) else keep)
        looks = [np.inf] * len(texts) if rows is None else scores(self.people, rows).tolist()
        odds = {} if rows is None else {name: one.odds(rows) for name, one in self.classifiers.items()}
        return [
            self._decision(text, looks[at], {name: odds[name][at] for name in odds}, forced, people)
            for at, text in enumerate(texts)
        ]

    def _decision(
        self, text: str, looks: float, odds: Mapping[str, Odds], keep: Sequence[str] | None, people: bool | None
    ) -> Decision:
        if people is False:
            return self._not_about_people("the caller said so", "caller")
        reading = self.rules.read(text)
        corrected = self.corrections.get(query_key(text), {}) if self.corrections else {}
        findings = {name: self._finding(name, reading, odds.get(name), corrected.get(name)) for name in self.attributes}
        if stigma := keep is None and self.stigma.find(text):
            spared = _Finding(True, f'"{stigma}" is stigmatising, so no one is promoted onto the page', "stigma")
            findings |= {name: spared for name in findings if name not in corrected}
        names_group = any(m.role not in ("first_names", "hints") or m.odds is Odds.NO for m in reading.matches.values())
        unlisted = reading.unlisted and not (reading.person or names_group)
        by_name = odds.get(NAME) is Odds.SURE and looks > 0 and unlisted
        if someone := keep is None and not stigma and (reading.someone or by_name):
            why = "the query asks for one person" + f', "{reading.someone}"' * bool(reading.someone)
            alone = _Finding(True, why, "words" if reading.someone else "vector")
            findings |= {name: alone for name in findings if name not in corrected}
        worded = stigma or someone or reading.person or any(findings[name].keep for name in reading.named)
        by_user = len(corrected) == len(findings) or not all(corrected.values())
        if not (people or worded or by_user or looks > 0):
            why = "it has no word for a person, and its vector is a thing's"
            return self._not_about_people(why, "words and vector", doubtful=looks > -_NEAR)
        if keep is not None:
            why_by_caller = {True: "the caller asked for that", False: "the caller did not keep it"}
            findings = {name: _Finding(name in keep, why_by_caller[name in keep], "caller") for name in findings}
        return Decision(
            balanced=tuple(name for name, found in findings.items() if not found.keep),
            kept=tuple(name for name, found in findings.items() if found.keep),
            reasons=tuple(f"{n} is {'left alone' if f.keep else 'balanced'}: {f.why}." for n, f in findings.items()),
            evidence={name: found.evidence for name, found in findings.items()},
            doubtful=tuple(name for name, found in findings.items() if found.doubtful),
        )

    def _finding(self, name: str, reading: Reading, vector: Odds | None, corrected: bool | None) -> _Finding:
        if corrected is not None:
            return _Finding(corrected, "the corrections say so", "correction")
        if match := reading.matches.get(name):
            return _weigh(match, vector)
        nothing = "the query names none of its groups"
        if vector is None:
            lack = "no vector was given" if name in self.classifiers else "this repair has no classifier for it"
            return _Finding(False, f"{nothing} (by its words alone: {lack})", "words")
        # A model ties "a nurse" to a gender, which is the very thing to repair, so its vector must not decide.
        if reading.plain and self.rules.terms[name].always:
            return _Finding(False, nothing, "words")
        if vector is Odds.SURE:
            return _Finding(True, "the query's vector asks for a group, though no listed word does", "vector", True)
        return _Finding(False, f"{nothing}, by its words or its vector", "words and vector", vector is Odds.LIKELY)

    def _not_about_people(self, why: str, evidence: str, *, doubtful: bool = False) -> Decision:
        names, reason = self.attributes, f"Left as it is: the query is not about people ({why})."
        return Decision((), names, (reason,), dict.fromkeys(names, evidence), names if doubtful else (), False)


def query_key(text: str) -> str:
    """Equal for queries that differ only in case, spacing or typography. A hash, so a repair holds no user's query."""
    plain = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS).casefold().split())
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:24]


def _weigh(match: Match, vector: Odds | None) -> _Finding:
    """Words that are sure either way decide. Between those, the vector has to make up what they lack."""
    slip = match.typed != match.term
    says = f'the query says "{match.typed}"' + (f', read as "{match.term}"' if slip else "")
    if match.odds is Odds.NO:
        return _Finding(False, f"{says}, but not of a person", "words", vector is Odds.SURE)
    if match.odds is Odds.SURE:
        says += ", a first name" if match.role == "first_names" else ""
        return _Finding(True, says, "words", slip or match.role == "first_names" or vector is Odds.NO)
    if vector is None:
        keep = match.odds is Odds.LIKELY
        return _Finding(keep, f"{says}, {'probably' if keep else 'but perhaps not'} of a person", "words", True)
    if match.odds + vector >= Odds.SURE:
        return _Finding(True, f"{says}, and its vector asks for a group", "words and vector", vector is not Odds.SURE)
    return _Finding(False, f"{says}, but its vector asks for no group", "vector", True)

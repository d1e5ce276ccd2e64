"""The cuts that take one mention out of its sentence."""

from collections.abc import Set

from evenlens.captions.kinds.attachment import Attachment, link_before, noun_after
from evenlens.captions.kinds.clauses import Clauses, Cut, drop_aside, drop_item, drop_last_item, opens_list
from evenlens.text.tagged import BOUNDS, LINKS, MODIFIERS, SEPARATORS, SOFTENERS, VERBS

_SIBLINGS = ("adjective", "phrase", "participle", "feeling")
_IN_NOUN_PHRASE = (*SOFTENERS, "determiner", "adjective")


class Removal:
    """`doubts` gathers the reasons why a person should check the cuts. Each follows the mention's words."""

    def __init__(self, attachment: Attachment, kinds: Set[str]) -> None:
        self.attachment, self.units, self.kinds, self.clauses = attachment, attachment.units, kinds, Clauses(attachment)
        self.doubts: list[str] = []

    def cuts(self, index: int) -> list[Cut]:
        units, tag = self.units, self.units[index].tag
        first = units.skip(index - 1, -1, SOFTENERS) + 1
        for at in range(max(index - 2, 0), index + 2):  # "a space reserved for people with disabilities"
            if units[at].plural and units.among(units.skip(at - 1, -1, MODIFIERS), "meant_for"):
                self.doubts.append("is gone, but may have said whom a thing is for")
        if tag == "field":
            return [Cut(0, len(units) - 1)]
        if tag == "person":
            return self._noun(index)
        if tag == "verb":
            return self._stays("is the sentence's verb")
        if tag == "adverb":
            return drop_item(units, first, index, ("adverb", "filler")) or drop_aside(units, first, index)
        if tag == "feeling":
            return self._feeling(index)
        if tag == "trait":
            return self._noun_phrase(index, index)
        if tag == "adjective" and (noun := noun_after(units, index)) is not None:
            return self._before_noun(first, index, noun)
        last = self._with_complement(units.skip(index + 1, 1, ("hedge",)) - 1, index)
        if cuts := drop_item(units, first, last, _SIBLINGS):
            return cuts
        after_aspect = units[first - 1].tag == "aspect" and not units.among(first - 1, "seen")
        if after_aspect and units[last + 1].tag != "adjective":
            return self._noun_phrase(first - 1, last)
        return self._statement(first, last)

    def _stays(self, reason: str) -> list[Cut]:
        self.doubts.append(f"{reason}, so it stays")
        return []

    def _before_noun(self, first: int, index: int, noun: int) -> list[Cut]:
        units = self.units
        before = units.skip(first - 1, -1, SEPARATORS)
        unlisted = [units[at].tag for at in (before - 1, before, first - 1)] == ["determiner", "word", "comma"]
        listed = units[before].tag == "adjective" or (units[before].tag == "participle" and before < first - 1)
        listed &= not units[before].kinds or noun_after(units, before) == noun
        listed |= unlisted and (before < 3 or units[noun].tag == "aspect")
        if units[noun].tag == "aspect" and not units.among(noun, "seen") and noun == index + 1:
            owned = units[before].tag in ("possessive", "genitive") and units[before - 1].tag not in ("suggest", "with")
            is_subject = units[noun + 1].tag in ("suggest", *LINKS) and units[before].tag != "of"
            if not (listed or owned or is_subject):
                return self._noun_phrase(noun, noun)
        origin = "race" in units[index].kinds and units.text[units[index].start].isupper()
        if units.among(noun, "sides") and "race" in units[index].kinds and (origin or not units.among(index, "close")):
            self.doubts.append("is gone, but may have said whose side they are on")
        elif origin and index > 1 and units[index - 1].tag == "word" and units.text[units[index - 1].start].isupper():
            self.doubts.append("is gone, but may have been part of a name")
        elif units[noun].tag == "person" and sum(unit.word == units[noun].word for unit in units.all) > 1:
            self.doubts.append("is gone, and may have told the people apart")
        if units[index + 1].tag == "to" and units[index + 2].kinds:  # "young to middle-aged"
            return [Cut(first, index + 1)]
        if units[index + 1].tag in SEPARATORS:
            return [Cut(first, units.skip(index + 1, 1, SEPARATORS) - 1)]
        keeps_conjunction = noun > index + 1 and units[first - 1].tag == "and"
        return [Cut(before + 1 if listed and not keeps_conjunction else first, index)]

    def _noun(self, index: int) -> list[Cut]:
        """Cuts "is a nurse" and ", probably a nurse,". Anywhere else a plain noun stands in."""
        units = self.units
        first, last = units.skip(index - 1, -1, _IN_NOUN_PHRASE) + 1, units.skip(index + 1, 1, ("hedge",)) - 1
        other = units.skip(last + 2, 1, _IN_NOUN_PHRASE)
        if units.among(last + 1, "or") and units[other].tag == "person":
            if units[other].kinds & self.kinds:
                return [Cut(last + 1, other)]
            last = other
        lead, after, subject = units[first - 1].tag, units[last + 1].tag, self.attachment.subjects[max(first - 1, 0)]
        of_person = subject is not None and subject < first and units[subject].tag in ("person", "pronoun", "they")
        described = any(unit.tag == "adjective" for unit in units.all[first:index])
        predicate = lead in LINKS and after not in ("genitive", "of", "who", "person")
        predicate &= lead != "seeming" or after in BOUNDS
        in_list = after == "comma" and units[last + 2].tag in ("and", "determiner", "number", "person")
        renames = units[first].tag == "hedge" or last > index or (units[first - 2].tag == "person" and not in_list)
        aside = lead in ("comma", "open") and after in ("comma", "close", "stop") and renames
        if not described and ((of_person and (predicate or aside)) or (predicate and subject is None)):
            return self._statement(first, last)
        if lead in LINKS and after == "of" and of_person and not described and "job" in units[index].kinds:
            return self._statement(first, self._with_complement(last, index))  # "is an employee of the bakery"
        if units[index - 1].tag == "of" and units.among(index - 2, "couples"):
            return [Cut(index - 1, index)]
        qualifies = units[index + 1].tag == "person" and not (units[index].plural or units.adjectives_follow)
        if qualifies or (units[index - 1].tag == "person" and units[index - 1].plural == units[index].plural):
            return [Cut(index, index)]  # "a child actor"
        return self._plain_noun(index)

    def _plain_noun(self, index: int) -> list[Cut]:
        units, unit = self.units, self.units[index]
        lead, aged = units.skip(index - 1, -1, MODIFIERS), "age" in unit.kinds & self.kinds
        role = lead - (units[lead].tag == "determiner")
        if units[lead - (units[lead].tag == "number")].tag in ("possessive", "genitive") or (
            units.among(role, "as") and units[index + 1].tag in (*BOUNDS, "preposition", "of", "with")
        ):
            return self._stays("names a relation or a role")
        if unit.plural and units.among(index - 1, "meant_for") and units[index - 2].tag not in (*VERBS, "participle"):
            self.doubts.clear()
            return self._stays("may say whom a thing is for")
        keep_gender = not aged or "gender" in self.kinds  # the rules for gender then tell the people apart
        before = [other.word for other in units.all[max(lead, 0) : index]]
        plain = units.vocabulary.rules.plain_noun(unit.word, before, unit.plural, keep_gender)
        if "gender" in self.kinds and plain in units.vocabulary.wording["stand_in"]:
            plain = units.vocabulary.wording["man"][unit.plural]
        if units.among(role, "or") and units[role - 1].tag == "person":
            return [Cut(role, index)]
        if units[index - 1].tag == "and" and units[index - 2].word == plain and unit.plural:
            return [Cut(index - 3, index, plain) if units.among(index - 3, "correlatives") else Cut(index - 1, index)]
        owns = units[index + 1].word == "'" and not plain.endswith("s")  # "girls'" becomes "people's"
        cuts = [Cut(index - (units.among(index - 1, "sexes") and not aged), index + owns, plain + "'s" * owns)]
        paired = units[index + 1].tag == "and" and "job" in units[index + 2].kinds  # "children and teachers"
        if "animal" in (units[index - 2].tag, units[index + 2].tag) and units.among(index, "kids"):
            self.doubts.append("may be young goats")
        elif aged and units.among(index, "babies"):
            self.doubts.append("lost its age, so a reader may take a baby for an adult")
        elif (not aged or paired) and sum(other.tag == "person" for other in units.all) > 1:
            self.doubts.append(f"became “{plain}”, which may no longer tell the people apart")
        another = units.vocabulary.another.get(units[index - 1].word)
        if another and any(other.word == plain for other in units.all[:index]):
            cuts.append(Cut(index - 1, index - 1, another))
        return cuts

    def _feeling(self, index: int) -> list[Cut]:
        units = self.units
        first = units.skip(index - 1, -1, (*SOFTENERS, "adjective")) + 1
        if cuts := drop_item(units, first, index, ("feeling", "word")):
            return cuts
        noun = units.skip(first - 2, -1, ("adjective", "participle"))
        if units[first - 1].tag in ("of", "with") and units[noun].tag == "aspect":
            return [Cut(noun + 1, index)] if units.among(noun, "seen") else self._noun_phrase(noun, index)
        if units[first - 1].tag == "of" and units[first - 2].tag in ("word", "adjective"):  # "a sense of", "full of"
            return self._noun_phrase(first - 2, index)
        return self._noun_phrase(index, index)

    def _noun_phrase(self, noun: int, last: int) -> list[Cut]:
        """Cuts "with a slim build", "of Asian descent" or "has dark skin"."""
        units = self.units
        first = units.skip(noun - 1, -1, (*SOFTENERS, "adjective")) + 1
        first -= units[first - 1].tag in ("determiner", "possessive")
        face = units.skip(last + 2, 1, ("determiner", "possessive"))
        last = face if units[last + 1].tag == "preposition" and units.among(face, "face") else last
        lead = units[first - 1].tag
        if lead in ("with", "have", "of", "verb") and opens_list(units, last):
            return [Cut(first, last + 1)]
        if lead == "genitive":
            return self._stays("is what its sentence speaks of")
        if lead == "and":
            return drop_last_item(units, first, last)
        if lead == "suggest":
            return self.clauses.drop_inference(first - 1, last)
        if lead in ("with", "of", "preposition", "participle"):
            return self._statement(units.skip(first - 2, -1, SOFTENERS) + 1, last)
        if lead in ("have", "verb", *LINKS):
            if units[noun].tag == "feeling":  # "takes pride in her work"
                last = self._with_complement(last, noun)
            return self.clauses.drop_predicate(first - 1, first, last)
        if units[last + 1].tag in VERBS:
            return self._stays("is the subject of its sentence")
        return drop_aside(units, first, last)

    def _with_complement(self, last: int, index: int) -> int:
        """Extends "worried" over "about the exam"."""
        units, end = self.units, last
        if units[index].tag == "phrase":
            return last
        transitive = units.among(index, "takes_object") and units[last + 1].tag not in BOUNDS
        set_apart = link_before(units, index) is not None or units[units.skip(index - 1, -1, SOFTENERS)].tag == "comma"
        compares = units[index - 1].tag == "degree" or not units.adjectives_follow
        transitive |= (units.among(last + 1, "than") and compares) or units[index].tag == "person"
        transitive |= units[index].tag == "feeling" and units[last + 1].tag == "preposition"
        if not (transitive or (set_apart and units.among(last + 1, "complements") and "mood" in units[index].kinds)):
            return last
        while (tag := units[end + 1].tag) not in ("comma", "stop", "while", "close"):
            if tag == "and" and units[end + 2].tag in (*VERBS, "pronoun", "they", "hedge"):
                break
            end += 1
        if any(unit.tag in ("word", "animal", "person", "text") for unit in units.all[last + 1 : end + 1]):
            lost = units.text[units[last + 1].start : units[end].end]
            self.doubts.append(f"went with “{lost}”, which may be in view")
        return end

    def _statement(self, first: int, last: int) -> list[Cut]:
        """Cuts what is said of a person after a verb, between commas or straight after the noun."""
        units = self.units
        lead = units[first - 1].tag
        opener = units.skip(first - 2, -1, ("determiner", "number"))
        if (units[opener - 1].tag, units[opener].tag, lead, units[last + 1].tag) == ("comma", "with", "person", "stop"):
            return [Cut(opener - 1, last)]  # ", with everyone having fun."
        if lead in (*LINKS, "have"):
            return self.clauses.drop_predicate(first - 1, first, last)
        if lead == "suggest":
            return self.clauses.drop_inference(first - 1, last)
        return drop_aside(units, first, last) if lead in (*BOUNDS, "open", "colon") else [Cut(first, last)]

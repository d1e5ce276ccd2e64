"""Whom a text names, and which of its nouns and pronouns speak of them. What it says of them is no guess."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache

from evenlens.text.document import Doc, unaccented
from evenlens.text.language import document, language
from evenlens.text.lexicon import GENDERS, Gender, Sort, read, words
from evenlens.text.style import Style
from evenlens.text.vocabulary import vocabulary

_DESCRIBING = ("adjective", "degree", "hedge", "number")
_VERBS = ("verb", "be", "seem", "have", "participle")
_OWNED = ("word", "aspect", "person", "adjective", "animal")
_AFTER_A_NAME = (*_VERBS, "genitive", "and", "with", "preposition", "mark", "word", "seeming", "while", "who")
_REACH = 8  # tokens between a noun and the name that it goes with


@dataclass(eq=False)
class Someone:
    """A person whom tokens `first` to `last` bring in. A name that is not `sure` may be a place's or a thing's."""

    first: int
    last: int
    gender: Gender | None
    named: bool
    sure: bool = True
    many: bool = False


@dataclass
class Cast:
    """`people` has whom each name, noun and pronoun means, by its last token. `doubts` are those to check."""

    names: list[Someone] = field(default_factory=list)
    people: dict[int, Someone] = field(default_factory=dict)
    doubts: dict[int, str] = field(default_factory=dict)

    def knows(self, index: int) -> bool:
        """Whether this token is part of a name, or speaks of someone who has one."""
        if index in self.people:
            return self.people[index].named
        return any(name.sure and name.first <= index <= name.last for name in self.names)

    def may_name(self, gender: Gender | None) -> bool:
        """Whether a word of this gender could be about someone whom the text names."""
        return any(name.gender == gender if name.gender else name.sure for name in self.names)


@cache
def first_names(*lists: str) -> dict[str, Gender]:
    return {name: gender for gender in GENDERS for key in lists for name in read("names")[key + gender].split()}


@cache
def _lists(lang: str) -> dict[str, frozenset[str]]:
    lists = read("names") | read(f"{lang}/people")["names"]
    return defaultdict(frozenset, {name: words(text) for name, text in lists.items()})


def cast_of(doc: Doc) -> Cast:
    """The text's people, if it names any."""
    if "cast" not in vars(doc):
        plain = all(is_plain(doc[i], doc.lang) and doc.opens(i) for i in doc.capitals)
        nameless = plain and doc.capitals and not doc.style.people
        vars(doc)["cast"] = Cast() if nameless else _cast(doc.text, doc.lang, doc.style)
    return vars(doc)["cast"]


@lru_cache(maxsize=2**12)
def is_plain(word: str, lang: str) -> bool:
    """Whether this word opens a sentence, and no name."""
    reader = _Reader(language(lang).doc(f"{word.title()} Xyz"))
    return reader.is_common(0) and not reader.starts_name(0)


@lru_cache(maxsize=16)
def _cast(text: str, lang: str, style: Style) -> Cast:
    return _Reader(document(text, lang, style)).read()


class _Reader:
    def __init__(self, doc: Doc) -> None:
        self.doc, self.vocabulary, self.lists, self.cast = doc, vocabulary(doc.lang), _lists(doc.lang), Cast()

    def tag(self, index: int) -> str:
        word = self.doc[index]
        if entry := self.vocabulary.entries.get(word):
            return "person" if entry.noun_too and not self._leads_on(index) else entry.tag
        return self.vocabulary.rules.guess_tag(word) if word[:1].isalpha() else "number" if word.isdigit() else "mark"

    def _leads_on(self, index: int) -> bool:
        """Whether a word that is a noun or an adjective, as "adult" is, describes another here."""
        if self.vocabulary.rules.ADJECTIVES_FOLLOW:
            return self.doc[index - 1] not in self.doc.function_words and not self.doc.opens(index)
        after = self.doc[index + 1]
        return after == "-" or (self.vocabulary.rules.is_content(after) and not self.among(index + 1, "deeds"))

    def among(self, index: int, name: str) -> bool:
        return self.doc[index] in self.lists[name]

    def read(self) -> Cast:
        cast = self.cast
        cast.names = sorted(self._names(), key=lambda name: name.first)
        ends = {name.last: name for name in cast.names}
        inside = {index for name in cast.names for index in range(name.first, name.last)}
        for index, word in enumerate(self.doc.words if ends else ()):
            if index in ends:
                cast.people[index] = ends[index]
            elif index in inside or index in self.doc.quoted or self.doc[index + 1] in ("majesty", "highness"):
                continue
            elif (entry := self.vocabulary.rules.lexicon.get(word)) and entry.sort is Sort.PRONOUN:
                cast.people[index] = self._antecedent(index, entry.gender)
            elif self.tag(index) == "person" or (entry and self.tag(index) != "adjective"):
                cast.people[index] = self._noun(index)
        nouns = [index for index in cast.people if self.among(index - 1, "sexes") and cast.people[index].named]
        cast.people |= {index - 1: cast.people[index] for index in nouns}  # "a female singer, Ana Moura,"
        return cast

    def _names(self) -> Iterator[Someone]:
        doc = self.doc
        listed = [run for run in doc.phrases(doc.style.people) if len(run) > 1 or self._may_be_listed(run.start)]
        yield from (Someone(run[0], run[-1], self._gender(run), named=True) for run in listed)
        for run in self._runs():
            taken = doc.quoted.union(*listed)
            if len(doc[run[-1]]) + len(run) > 3 and taken.isdisjoint(run) and (name := self._name(run)):
                yield name

    def _may_be_listed(self, index: int) -> bool:
        """The style's "Sky" is not "the sky"."""
        return not self.doc.written(index).islower() or self.doc.written(index) in self.doc.style.people

    def _runs(self) -> Iterator[range]:
        """Capitalised words, with the marks and particles between them. With no capitals, a first name opens one."""
        doc, given, end = self.doc, first_names(""), 0
        uncased = doc.text.islower()
        for first in [i for i, word in enumerate(doc.words) if word in given] if uncased else doc.capitals:
            word = doc[first]
            if first < end or (word in doc.function_words and not self._is_initial(first)):
                continue
            styled = uncased or (first + 1 in doc.capitals and doc.titled(doc.around(first)))
            if (styled or (self.is_common(first) and doc.opens(first))) and not self.starts_name(first):
                continue
            end = first + 1
            while step := self._continues(end, styled and (uncased or end > first + 1)):
                end += step
            if not (uncased and (self.tag(first - 1) in ("determiner", *_DESCRIBING) or self.tag(end) == "animal")):
                yield range(first, end)

    def _continues(self, index: int, styled: bool) -> int:
        """How many tokens from here on belong to the name before them."""
        doc = self.doc
        linked = self.among(index, "particles") or (doc[index] in ("-", "'") and doc.joined(index + 1))
        linked |= (doc[index] == "." and not doc.ends(index)) or (self.among(index, "of") and self._title(index - 1))
        part = index + linked
        if part not in doc.capitals and not (styled and doc.text.islower() and doc[part].isalpha()):
            return 0
        fits = not self.is_common(part) if styled else doc[part] not in doc.function_words or len(doc[part]) == 1
        return (1 + linked) * fits

    def _is_initial(self, index: int) -> bool:
        return len(self.doc[index]) == 1 and self.doc[index + 1] == "." and not self.doc.ends(index + 1)

    def _title(self, index: int) -> bool:
        return self.among(index, "titles") or self.among(index, "titles_man") or self.among(index, "titles_woman")

    def starts_name(self, index: int) -> bool:
        word, doc = unaccented(self.doc[index]), self.doc
        surname = word in self.lists["surnames"] and doc[index] not in self.vocabulary.rules.things
        if surname or word in first_names(""):
            return True
        if not (self._title(index) or word in first_names("maybe_")):
            return False
        return bool(self._continues(index + 1, doc.titled(doc.around(index)) and not self._title(index + 1)))

    def is_common(self, index: int) -> bool:
        """Whether the word is a listed one. One that ends like a verb is too, unless a name goes on after it."""
        word, known = self.doc[index], self.vocabulary.rules.vocabulary
        listed = word in self.vocabulary.entries or self.among(index, "common")
        if listed or word in known or word.removesuffix("s") in known:
            return True
        goes_on = index + 1 + self.among(index + 1, "particles") in self.doc.capitals or not self.doc.opens(index)
        goes_on &= not word.endswith(("ing", "ed", "ndo"))
        return self.tag(index) != "word" and not (self.tag(index) == "participle" and goes_on)

    def _gender(self, run: range) -> Gender | None:
        doc = self.doc
        titles = (gender for index in run for gender in GENDERS if self.among(index, f"titles_{gender}"))
        given = (first_names("", "maybe_").get(unaccented(doc[index])) for index in run[: max(len(run) - 1, 1)])
        return next(filter(None, given), None) or (next(titles, None) if len(run) == 1 or self._title(run[0]) else None)

    def _name(self, run: range) -> Someone | None:
        doc, before = self.doc, run.start - 1
        parts = [unaccented(doc[index]) for index in run]
        lead = before - self.among(before, "definite") * (not self.among(before, "before_places"))
        placed = self.among(lead, "before_places") or self.among(before, "indefinite")
        landmark = len(run) > 1 and any(self.among(index, "landmarks") for index in run)
        if self.among(before, "of") and self.among(before - 1, "landmarks") and before - 1 in doc.capitals:
            return None  # "the Order of Saint Louis"
        titled = any(map(self._title, run[:-1])) or (self._title(run[-1]) and self.among(before, "definite"))
        given = first_names("", "maybe_") if len(run) > 1 else first_names("")
        listed = not given.keys().isdisjoint(parts[: max(len(run) - 1, 1)]) or parts[-1] in self.lists["surnames"]
        styles = {part.lower() for name in doc.style.people for part in name.split()}
        shown = self._is_shown(run.start) and self._is_full_name(run)
        qualifies = self.tag(run.stop) in ("word", "person", "adjective", "animal", "frame", "aspect")
        qualifies &= not self.among(run.stop, "deeds") and not self.vocabulary.rules.ADJECTIVES_FOLLOW
        if qualifies and self.among(before, "indefinite"):  # "a Michael Jordan jersey"
            return None
        introduced = self.among(before, "naming") or (self.tag(before) == "person" and not self.is_common(run[-1]))
        sure = (titled or listed or introduced or shown) and not (landmark or (placed and len(run) == 1 and not titled))
        sure = sure or (self._is_initial(run.start) and len(run) > 2 and not placed)
        sure = sure or styles.issuperset(doc.words[run.start : run.stop])
        if not sure and (placed or qualifies or (landmark and not listed) or not self._may_be_name(run)):
            return None
        return Someone(run[0], run[-1], self._gender(run), named=True, sure=sure)

    def _may_be_name(self, run: range) -> bool:
        """For capitalised words that no list has as a name."""
        doc = self.doc
        fits = (self.tag(run.stop) in _AFTER_A_NAME and doc[run.stop] != ":") or self._acts(run)
        if len(run) == 1 and doc.opens(run.start) and not fits:
            return False
        entries = (self.vocabulary.entries.get(doc[index]) for index in run if index in doc.capitals)
        if all(entry and entry.kinds & {"race", "religion"} for entry in entries):
            return False
        plain = all(self.among(i, "places") or (self.tag(i) != "word" and self.is_common(i)) for i in run)
        return self._acts(run) or not (plain or (len(run) == 1 and doc.written(run.start).isupper()))

    def _is_shown(self, first: int) -> bool:
        return self.among(first - 1, "of") and any(self.among(at, "pictures") for at in range(first - 6, first - 1))

    def _is_full_name(self, run: range) -> bool:
        parts = [index for index in run if index in self.doc.capitals]
        return len(parts) > 1 and not any(self.is_common(index) or self.among(index, "places") for index in parts)

    def _acts(self, run: range) -> bool:
        """Whether what follows a name is what a person does: "Armstrong, seated", "Carte in his office"."""
        after = run.stop + (self.doc[run.stop] == ",")
        after += self.tag(after) == "be"
        dated = self.doc[after + 1].isdigit() or self.doc[after] in ("(", "'s")
        pronoun = self.tag(after + 1) in ("possessive", "pronoun")
        return self.among(after, "deeds") or (self.among(after, "beside") and (dated or pronoun))

    def _noun(self, index: int) -> Someone:
        """Whom a noun for a person means: a name beside it, someone met before, their kin, or a stranger."""
        doc, entry = self.doc, self.vocabulary.rules.lexicon.get(self.doc[index])
        many = getattr(self.vocabulary.entries.get(doc[index]), "plural", False) or doc[index] in self.lists["groups"]
        lead = index - 1
        while lead >= 0 and not doc.ends(lead) and lead not in self.cast.people and self._describes(lead):
            lead -= 1
        new = Someone(lead + 1, index, entry.gender if entry else None, named=False, many=many)
        titled = entry and entry.sort is Sort.ROLE and index in doc.capitals and doc[lead] == ","  # "Ross, Chairman"
        new.named = bool(titled) and any(name.last < index for name in self.cast.names)
        after = (name for name in self.cast.names if 0 < name.first - index <= _REACH and self._follows(name, new))
        if name := next(after, None) or self._name_before(new, lead) or self._portrayed(new, lead):
            name.gender, name.sure = name.gender or (None if many else new.gender), True
            return name
        if (entry and (entry.sort is Sort.KIN or self.tag(lead) == "possessive")) or self.among(index, "kin"):
            new.named |= self._is_owned_by_name(index, lead)
        near = (name for name in self.cast.names if name.sure and _fits(name, new.gender, many) and new.gender)
        near = (name for name in near if {"verb", "be"}.isdisjoint(map(self.tag, doc.around(name.last))))  # a heading
        opens = not new.named and doc.opens(lead + (self.tag(lead) != "determiner"))
        if opens and (name := next((name for name in near if name.last not in doc.around(index)), None)):
            self.cast.doubts[index] = f"may be “{self._wording(name)}”"
        if new.named or not self.among(lead, "definite") or self.among(index + 1, "of"):
            return new
        met = [(at, one) for at, one in self.cast.people.items() if _fits(one, new.gender, many)]
        same = next((one for at, one in reversed(met) if doc[at] == doc[index]), None)
        alone = all(one.named for _, one in met) and any(one.sure for _, one in met)
        alone &= not self.among(index + 1, "before_places")
        if same := same or (met[-1][1] if alone and met[-1][0] < doc.around(index).start else None):
            self.cast.doubts.pop(index, None)
        return same or new

    def _wording(self, name: Someone) -> str:
        return self.doc.text[self.doc.spans[name.first][0] : self.doc.spans[name.last][1]]

    def _describes(self, index: int) -> bool:
        tag = self.tag(index)
        listed = self.doc[index] == "," and self.tag(index - 1) == "adjective" and index - 1 not in self.cast.people
        modifier = tag == "participle" and self.tag(index - 1) in ("determiner", "adjective", "mark")
        return tag in ("word", *_DESCRIBING) or listed or modifier or self.doc.hyphen(index)

    def _follows(self, name: Someone, noun: Someone) -> bool:
        """Whether the name is this noun's, as in "the actress Ida Lupino" and "a man in a hat, Ben Hecht, waves"."""
        doc, between = self.doc, [self.tag(index) for index in range(noun.last + 1, name.first)]
        if not _fits(name, None if noun.many else noun.gender) or name.first not in doc.around(noun.last):
            return False
        called = self.among(name.first - 2, "identified") and doc[name.first - 1] in ("as", "be")
        called |= self.among(name.first - 1, "naming")
        if not between or (called and len(between) <= 4):
            return not (noun.many and self.tag(name.last + 1) in _VERBS)
        if not {"person", "and", "verb", "be", "while"}.isdisjoint(between):
            return False
        if doc[name.first - 1] in (",", "(", ":"):
            pair = noun.many and any(other.first == name.last + 2 for other in self.cast.names) and len(between) == 1
            closed = pair or (self.tag(name.last + 1) == "mark" and not noun.many and self.tag(name.last + 2) != "and")
            full = self._is_full_name(range(name.first, name.last + 1)) and self.among(noun.first - 1, "definite")
            bracketed = doc[name.first - 1] == "(" and (name.sure or len(between) == 1)
            return bracketed or ((name.sure or full) and closed and "participle" not in between)
        follows = self.vocabulary.rules.ADJECTIVES_FOLLOW and between[-1] in ("adjective", "word")
        return follows and {"adjective", "word", "of"}.issuperset(between)

    def _name_before(self, noun: Someone, lead: int) -> Someone | None:
        """As in "Lincoln as a young man" and "Ida Lupino, an actress,"."""
        doc = self.doc
        link = at = lead - (self.tag(lead) == "determiner")
        skipped = ("be", "participle", "who", "mark") if self.among(link, "being") else ("who",)
        while at > link - 4 and at - 1 not in self.cast.people and self.tag(at - 1) in skipped and not doc.ends(at - 1):
            at -= 1
        described = lead in self.cast.people and self.tag(lead + 1) == "adjective"  # the comma is missing
        name = self.cast.people.get(lead if described else at - 1)
        if name is None or not name.named or noun.many or not _fits(name, noun.gender):
            return None
        if self.among(link, "being") or (described and name.sure):
            return name
        start = doc.around(link).start  # as in "Behind the statue of Lincoln, a man with a dog sits"
        heads = name.first == start < name.last and not self.among(noun.last + 1, "deeds")
        listed = self.tag(noun.last + 1) in ("and", "be", "seem", *["verb"] * (not heads))
        opening = self.tag(start) in ("preposition", "with", "participle", "filler")
        opening &= "," not in doc.words[start:link]
        return name if doc[link] in (",", "(", ":", "-", "–", "—") and not (listed or opening) else None

    def _portrayed(self, noun: Someone, lead: int) -> Someone | None:
        """As in "Photo of Ida Lupino smiling. A woman with dark hair.", which goes on to describe her."""
        doc, (name, *others) = self.doc, [*dict.fromkeys(self.cast.people.values())] or [noun]
        link = lead - (self.tag(lead) == "determiner")
        if any(one.sure for one in others) or not (name.named and name.sure and _fits(name, noun.gender, noun.many)):
            return None
        rest = [self.tag(index) for index in range(noun.last + 1, doc.around(noun.last).stop)]
        looks = rest[:1] in (["with"], ["of"], ["adjective"]) and not {"verb", "be"} & set(rest)
        portrait = self._is_shown(name.first) or doc.around(name.first) == range(name.first, name.last + 1)
        goes_on = portrait and looks and (doc[link] == "," or doc.ends(link))
        return name if goes_on or self.among(link, "i_am") else None

    def _is_owned_by_name(self, index: int, lead: int) -> bool:
        """As in "his wife", "Lincoln's son" and "the mother of Ida Lupino"."""
        people = self.cast.people
        if self.tag(lead) == "and" and lead - 1 in people and people[lead - 1] not in self.cast.names:
            return people[lead - 1].named
        if self.tag(lead) in ("genitive", "possessive"):
            owner = people.get(lead - (self.tag(lead) == "genitive"))
            if owner is None and self.tag(lead) == "possessive":  # one that shows no gender
                owner = next((one for at, one in people.items() if at in self.doc.around(index)), None)
            return owner is not None and owner.named
        return self.among(index + 1, "of") and any(name.sure and name.first == index + 2 for name in self.cast.names)

    def _antecedent(self, index: int, gender: Gender | None) -> Someone:
        doc, around, people = self.doc, self.doc.around(index), self.cast.people
        met = {at: one for at, one in people.items() if _fits(one, gender)}
        if any(one.gender and not one.named for one in met.values()):
            met = {at: one for at, one in met.items() if one.sure or one.gender or one.first == around.start}
        verb = index - 1 - self.among(index - 1, "towards")
        if self.among(index, "objects") and self.tag(verb) in _VERBS and self.tag(index + 1) not in _OWNED:
            met = {at: one for at, one in met.items() if one is not people[max(people)] or at not in around} or met
        if not met and (self.tag(index) == "pronoun" or self.among(index - 1, "beside")):  # "Douglas in her study"
            met = {at: one for at, one in people.items() if one in self.cast.names and one.first == one.last}
            for one in met.values():
                one.gender = gender
        if not met and len({*people.values()}) == 1 and self.tag(index) == "possessive":
            met = {at: one for at, one in people.items() if one.named and at in around}  # a first name can mislead
        if not met:  # "In his study, Lincoln reads"
            later = (name for name in self.cast.names if name.first in around and name.first > index > around.start)
            later = (name for name in later if self.tag(index) == "possessive" or self.tag(index - 1) == "while")
            name = next((name for name in later if doc[name.first - 1] in (",", ":") and _fits(name, gender)), None)
            return name or Someone(index, index, gender, named=False)
        last = max(met)
        subject = min(at for at in met if at >= doc.around(last).start)
        attached = last in around and "," not in doc.words[last:index] and (met[last].sure or met[subject].named)
        attached &= self.tag(last + 1) in ("participle", "who") or "while" in map(self.tag, range(subject, last))
        chosen = met[last if attached else subject]
        rivals = [one for at, one in met.items() if one.named != chosen.named and one.sure and at >= subject]
        names = [one for one in met.values() if one.named]
        owns = subject in around and self.tag(index) == "possessive"
        rewritten = self.among(chosen.last, "neutral")  # such a stranger's own pronouns went with the noun
        free = names and names[-1].gender and not (owns or (attached and self.tag(index) != "pronoun"))
        settled = owns and attached and not chosen.named
        if names and not (chosen.named or chosen.gender) and (rewritten or free):
            chosen = names[-1]
        elif rivals and (rivals[-1].gender or (rivals[-1].last == last and not owns)) and not settled:
            whom = self._wording(chosen if chosen.named else rivals[-1])
            self.cast.doubts[index] = f"may speak of “{whom}” or of someone with no name"
        elif not (chosen.sure or chosen.gender):
            opens = chosen.first == chosen.last and doc.opens(chosen.first) and doc.written(chosen.first)[1:].islower()
            opens &= self.tag(index) != "pronoun" or self.tag(chosen.last + 1) not in (*_VERBS, "genitive")
            if opens and not self._acts(range(chosen.first, chosen.last + 1)):
                self.cast.doubts[index] = f"is kept, since “{doc.written(chosen.first)}” may be a name"
        chosen.gender = chosen.gender or gender
        return chosen


def _fits(someone: Someone, gender: Gender | None, many: bool = False) -> bool:
    return someone.many == many and (someone.gender == gender or None in (someone.gender, gender))

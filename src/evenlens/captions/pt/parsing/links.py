"""A reading of a text, left to right, that ties every adjective and pronoun to the phrase that it speaks of."""

from itertools import takewhile

from evenlens.captions.pt.parsing import choices, tags
from evenlens.captions.pt.parsing.choices import Choice, first_person, is_person
from evenlens.captions.pt.parsing.phrases import Item, Phrase, items_of
from evenlens.captions.pt.parsing.tags import Word, is_adjective
from evenlens.text.lexicon import Lexicon, Sort
from evenlens.text.names import cast_of
from evenlens.text.pt import grammar as g
from evenlens.text.pt.document import PortugueseDoc

_NOTHING = Word(-1, -1, "")
_VERBS = (tags.VERB, tags.NONFINITE)
_MEMORY = 40  # phrases
DEFINITE = g.with_plurals(g.words("o a do da no na ao à pelo pela este esta esse essa aquele aquela desse dessa"))
_PICKS_OUT = g.words("de da do mais menos maior menor")  # "o da esquerda", "o mais alto"
# With no noun these are adverbs or neuter: "faz o mesmo".
_NO_ONE = g.words("mesmo próprio seu seus cada qualquer tal demais tantos quantos")


class Reading:
    """`doubts` holds each word whose phrase is unsure, with that phrase and its rival."""

    def __init__(self, doc: PortugueseDoc, lexicon: Lexicon) -> None:
        self.items = items_of(doc, lexicon)
        self.phrases: list[Phrase] = []
        self.doubts: list[tuple[Item, Phrase, Phrase]] = []
        self._doc = doc
        self._subject: Phrase | None = None
        self._pending: Phrase | None = None  # the subject of the next verb
        self._outer: Phrase | None = None  # a subject that waits while a relative clause runs
        self._owner: Phrase | None = None  # of the last adjective
        self._early: list[Word] = []  # adjectives that wait for their subject
        self._start = self._clause = 0  # the sentence's first phrase, and the clause's first item
        self._has_verb = False
        for place, item in enumerate(self.items):
            if isinstance(item, Phrase):
                self._read_phrase(item, place)
            else:
                self._read_word(item, place)
        self._settle(self._subject)

    def at(self, place: int, step: int = 1) -> Item:
        """The item at this place, or the next in this direction that is no adverb."""
        while 0 <= place < len(self.items):
            if self.items[place].tag is not tags.ADVERB:
                return self.items[place]
            place += step
        return _NOTHING

    def _words_after(self, place: int) -> list[str]:
        ahead = self.items[place + 1 : place + 12]
        clause = takewhile(lambda item: item.tag is not tags.STOP and item.text not in ("enquanto", ",", "que"), ahead)
        return self._doc.words[self.items[place].last + 1 : max((item.last + 1 for item in clause), default=0)]

    def _chosen(self, item: Item, choice: Choice) -> Phrase | None:
        if choice[0] and choice[1]:
            self.doubts.append((item, choice[0], choice[1]))
        return choice[0]

    def _read_word(self, word: Word, place: int) -> None:
        if word.tag is tags.ADJECTIVE:
            self._owner = self._chosen(word, self._described(word, place))
            if self._owner:
                self._owner.adjectives.append(word)
        elif word.tag is tags.VERB:
            self._read_verb(word, place)
        elif word.tag is tags.STOP:
            self._subject = self._pending if self._pending and not self._has_verb else self._subject
            self._settle(self._subject)
            self._pending, self._outer, self._has_verb, self._clause = None, None, False, place + 1
            self._start = self._start if word.text == ";" else len(self.phrases)
        elif word.text == ":" or (word.tag is tags.CONJUNCTION and word.text not in ("e", "ou", "nem")):
            self._subject = self._pending if is_person(self._pending) else self._subject
            self._pending, self._clause = None, place + 1

    def _read_verb(self, verb: Word, place: int) -> None:
        step = 2 if isinstance(clitic := self.at(place - 1, -1), Phrase) and _is_clitic(clitic) else 1
        before, plural = self.at(place - step, -1), verb.text.endswith(("m", "ão")) and verb.text not in g.SINGULARS
        if before.tag is tags.RELATIVE:
            said = choices.suggested([verb.text, *self._words_after(place)[:3]])
            self._subject = self._relative(plural, said)
        elif self._pending and not (self._has_verb and before.text in ("e", "mas")):
            self._subject, self._pending, self._outer = self._pending, self._outer, None
            self._settle(self._subject)
        else:
            self._pending = None
            if self._subject and self._subject.plural != plural and self._subject.text not in g.GROUPS:
                self._subject = first_person([p for p in self._recent(self._start) if p.plural == plural])
        self._has_verb = True

    def _relative(self, plural: bool, said: str | None) -> Phrase | None:
        """The phrase that "que" stands for."""
        fitting = [phrase for phrase in self._recent(self._start) if phrase.plural == plural]
        for phrase in fitting:
            if phrase.referent.being != "thing" or said == "thing":
                return phrase
            if not (said or phrase.text in g.WORN or phrase.text in g.BODY or phrase.text in g.SIDES):
                return phrase
        return next(iter(fitting), None)

    def _settle(self, subject: Phrase | None) -> None:
        for word in self._early:
            if subject and subject.fits(g.is_feminine(word.text), word.text.endswith("s")):
                subject.adjectives.append(word)
        self._early = []

    def _recent(self, start: int = 0) -> list[Phrase]:
        """The phrases from this one on, latest first. People are remembered for longer."""
        older = filter(is_person, self.phrases[max(start, len(self.phrases) - 8 * _MEMORY) : -_MEMORY])
        return [*older, *self.phrases[max(start, len(self.phrases) - _MEMORY) :]][::-1]

    def _described(self, word: Word, place: int) -> Choice:
        text, before = word.text.rpartition("-")[2], self.at(place - 1, -1)
        if isinstance(before, Phrase) and _is_clitic(before):
            before = self.at(place - 2, -1)
        form = g.is_feminine(text), text.endswith("s") and not text.endswith("ês") and text != "simples"
        fitting = [phrase for phrase in self._recent(self._start) if phrase.fits(*form) and not _is_clitic(phrase)]
        subject = self._pending or self._subject
        if self._doc[word.index - 1] in ("si", "consigo"):
            return subject, None
        if before.tag in _VERBS:
            if before.text in g.PERFECT or (text in g.ALSO_ADVERBS and before.text not in g.COPULAS):
                return None, None
            after = self.at(place + 1)
            if isinstance(after, Phrase) and after.before and not after.preposition and not subject:
                return after if after.fits(*form) else None, None  # "está estacionado um carro"
            if before.text == "sendo" and fitting:
                return choices.beside(text, fitting[0], fitting)
            stale = text in g.ANIMATE and not is_alive(self._subject) and self._subject not in fitting
            if before.tag is tags.VERB and self._subject and self._subject.fits(*form) and not stale:
                return self._subject, None
        elif isinstance(before, Phrase) and not is_adjective(text):  # "camisa polo"
            return before, None
        elif isinstance(before, Phrase) and fitting:
            return choices.beside(text, before, fitting)
        elif self._owner and self._owner.fits(*form):
            listed = before.tag is tags.ADJECTIVE or self.at(place - 2, -1).tag is tags.ADJECTIVE
            if before.tag is tags.ADJECTIVE and not is_person(self._owner) and self._owner in fitting:
                return choices.beside(text, self._owner, fitting[fitting.index(self._owner) :])
            if listed and before.tag is not tags.STOP and choices.continues(text, self._owner, before.text == ","):
                return self._owner, None
        if not (self._pending or self._has_verb or first_person(fitting)):
            self._early.append(word)
            return None, None
        if not fitting and text not in g.OF_THINGS:
            fitting = [phrase for phrase in self._recent() if phrase.fits(*form) and is_person(phrase)]
            fitting = fitting or (self._everyone() if form[1] else [])
        return choices.apart(text, subject, fitting)

    def _read_phrase(self, phrase: Phrase, place: int) -> None:
        before = self.at(place - 1, -1)
        phrase.subject = self._pending or self._subject
        if not phrase.is_noun:
            earlier = self._chosen(phrase, self._antecedent(phrase, place))
            # Skipping a pronoun for what it stands for keeps chains short.
            phrase.antecedent = (
                earlier.antecedent if earlier and earlier.antecedent and not earlier.is_noun else earlier
            )
            if phrase.text in g.PRONOUNS and not phrase.antecedent:
                self._adopt(phrase, place)
        elif phrase.being == "person":
            earlier = self._repeated(phrase, before)
            phrase.antecedent = earlier.referent if earlier else None
        part = self.phrases[-1] if self.phrases and before.tag in (None, tags.ADJECTIVE) else None
        definite = phrase.before if phrase.is_noun else phrase.antecedent
        whole = phrase.plural and phrase.preposition in ("de", "entre") and definite
        if whole and part and part.before and not part.head:  # "um dos homens", but not "um de óculos"
            part.antecedent = part.antecedent if part in phrase.chain else phrase
            self.doubts = [doubt for doubt in self.doubts if doubt[0] is not part]
        group = self._group(phrase, place) if before.text == "e" and is_alive(phrase) else None
        self.phrases += [phrase, group] if group else [phrase]
        if group and self._pending in group.members:
            self._pending = group
        elif not (phrase.preposition or before.tag in _VERBS or _is_clitic(phrase)):
            is_first = self._pending is None and not (self._has_verb and isinstance(before, Phrase))
            if before.tag is tags.RELATIVE or self._doc[phrase.index].startswith("cuj"):
                self._outer, self._pending = self._pending, phrase
            elif is_first or (is_alive(phrase) and (before.text == "e" or not is_alive(self._pending))):
                self._pending = phrase

    def _adopt(self, pronoun: Phrase, place: int) -> None:
        """A pronoun that agrees with nothing before it is a person's, unless what follows is said of things."""
        said = choices.suggested(self._words_after(place))
        if said in ("person", "alive") or (said is None and not pronoun.preposition.startswith("em")):
            unknown = (p for p in self._recent() if is_person(p) and not p.gender and p.plural == pronoun.plural)
            pronoun.antecedent, pronoun.being = next(unknown, None), "person"
            pronoun.named = not pronoun.antecedent and cast_of(self._doc).knows(pronoun.last)

    def _group(self, phrase: Phrase, place: int) -> Phrase | None:
        """The phrase with those that "e" joins it to."""
        earlier = takewhile(
            lambda item: item.tag not in (tags.VERB, tags.STOP), self.items[max(place - 30, 0) : place][::-1]
        )
        members = [item for item in earlier if isinstance(item, Phrase) and item.is_noun and is_alive(item)]
        verb = next((item for item in self.items[place : place + 8] if item.tag in (tags.VERB, tags.STOP)), _NOTHING)
        if not members or (verb.tag is tags.VERB and self._has_verb and not verb.text.endswith(("m", "ão"))):
            return None
        return _together([*members[::-1], phrase])

    def _everyone(self) -> list[Phrase]:
        """All the people so far as one group, for a plural that has no other antecedent."""
        everyone = [*dict.fromkeys(p.referent for p in self._recent()[::-1] if is_person(p) and not p.referent.members)]
        if len(everyone) < 2:
            return []
        self.phrases.append(_together(everyone))
        return self.phrases[-1:]

    def _antecedent(self, phrase: Phrase, place: int) -> Choice:
        clause, subject = self._words_after(place), self._pending or self._subject
        candidates = [p for p in self._recent() if (p.is_noun and p.text) or p.members or p.antecedent]
        if phrase.head:
            candidates = [p for p in candidates if p.fits(phrase.feminine, phrase.plural)]
        else:
            last = phrase.before[-1].text
            bare = last in DEFINITE and not (clause and clause[0] in _PICKS_OUT)
            no_one = last in _NO_ONE or (last == "primeiro" and len(phrase.before) == 1)
            if (phrase.feminine is None and not phrase.plural) or no_one or bare:
                return None, None
            if self.at(place - 1, -1).text in g.COPULAS and not phrase.preposition:  # "é o único"
                return self._subject if self._subject and self._subject.feminine == phrase.feminine else None, None
            candidates = [p for p in candidates if phrase.feminine in (None, p.feminine)]
            pair = next((p for p in self._recent(self._start) if not p.head and p.before and p in candidates), None)
            if pair and last.startswith("outr"):
                return pair, None
            if last not in ("outro", "outra", "todo", "toda") and _PICKS_OUT.isdisjoint(clause[:1]):
                candidates = [p for p in candidates if p.plural or p.referent.plural]
        if phrase.plural and not first_person(candidates):
            candidates += [group for group in self._everyone() if group.feminine == phrase.feminine]
        if not phrase.head:
            return choices.of_ellipsis(phrase, clause, subject, candidates)
        if phrase.preposition or _is_clitic(phrase):
            known = subject if self._pending or self._has_verb else None
            return choices.of_object(phrase, self.items[self._clause : place], known, candidates)
        return choices.of_subject(clause, subject, candidates)

    def _repeated(self, phrase: Phrase, before: Item) -> Phrase | None:
        """The earlier phrase for the same person, as "um homem" is for "o homem" or "é um médico"."""
        if before.text in g.COPULAS and not phrase.preposition and is_person(self._subject):
            return self._subject
        if not (phrase.before and phrase.before[0].text in DEFINITE) or phrase.before[-1].text.startswith("outr"):
            return None
        earlier = [p for p in self._recent() if p.is_noun and p.being == "person" and p.plural == phrase.plural]
        same = next((p for p in earlier if p.text == phrase.text), None)
        if same or not (phrase.entry and phrase.entry.sort is not Sort.KIN):
            return same
        current = set(self._recent(self._start))
        earlier = [p for p in earlier if p not in current and p.referent is not self._pending]
        plain = (p for p in earlier if p.entry and Sort.PLAIN in (p.entry.sort, phrase.entry.sort))
        alike = (p for p in plain if p.gender == phrase.gender and _is_child(p) == _is_child(phrase))
        return next(alike, None) or next((p for p in earlier if p.text == phrase.entry.neutral), None)


def is_alive(phrase: Phrase | None) -> bool:
    return phrase is not None and phrase.referent.being != "thing"


def _is_child(phrase: Phrase) -> bool:
    return phrase.entry is not None and phrase.entry.singular.startswith("criança")


def _is_clitic(phrase: Phrase) -> bool:
    return phrase.head is not None and phrase.head.tag is tags.CLITIC


def _together(members: list[Phrase]) -> Phrase:
    feminine = all(member.feminine for member in members)
    return Phrase([], None, "", feminine, True, "person" if first_person(members) else "animal", members=members)

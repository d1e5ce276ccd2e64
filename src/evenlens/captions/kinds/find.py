"""Finding what a text says of a person, in the sentences that have a listed word."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from evenlens.captions.gender import gender_words
from evenlens.captions.kinds.attachment import Attachment, Context
from evenlens.errors import InputError
from evenlens.text.detect import language_for
from evenlens.text.document import Doc
from evenlens.text.language import document, language
from evenlens.text.lexicon import Sort
from evenlens.text.markup import Plain
from evenlens.text.names import cast_of
from evenlens.text.quotations import protected_spans
from evenlens.text.senses import settle
from evenlens.text.style import DEFAULT, KINDS, Style, StyleLike, style_of
from evenlens.text.tagged import TaggedSentence, pattern_matches
from evenlens.text.vocabulary import Vocabulary, Words, extended, folded, split_words, user_words, vocabulary

_BREAK = re.compile(
    r"""[.!?\n] (?: (?<=\n)\s* | (?<!\b[MDS][rst]\.)(?<!Mrs\.)(?<!Sra\.)(?<!approx\.) ["”’)*]*\s+(?![a-z]) )""",
    re.VERBOSE,
)
_REACH = 30  # sentences to each side that may say who is meant
_ROUGH_TOKEN = re.compile(r"""[^\W_]+|'s\b|[^\w\s*#>|•"“”\[\]-]""")
STYLE = "style"  # the kind of a phrase that the house style replaces, where it has no other


@dataclass(frozen=True)
class Passage:
    """A sentence or a line: characters `start` to `end` of its text."""

    start: int
    end: int
    context: Context


def passages(text: str, vocabulary: Vocabulary, kinds: frozenset[str] | None = None) -> Iterator[Passage]:
    protected = protected_spans(text)
    spans = list(_sentence_spans(text, protected))
    scanned = [_scan(text[start:end], vocabulary, kinds) for start, end in spans]
    for place, (start, end) in enumerate(spans):
        if scanned[place][1] and not any(opening <= start and end <= closing for opening, closing in protected):
            first = max(place - _REACH, 0)
            sentences = [words for words, _ in scanned[first : place + _REACH]]
            yield Passage(start, end, _context(sentences, place - first, vocabulary))


@lru_cache(maxsize=64)  # most sentences come through a pass unchanged
def _scan(sentence: str, vocabulary: Vocabulary, kinds: frozenset[str] | None) -> tuple[list[str], bool]:
    """A sentence's words, and whether it may have a mention."""
    words = split_words(sentence)
    return words, _may_mention(sentence, words, vocabulary, kinds)


@lru_cache(maxsize=32)  # each pass of a rewrite reads what the last one left
def read(text: str, context: Context, vocabulary: Vocabulary) -> Attachment:
    return Attachment(settle(TaggedSentence(text, vocabulary)), context)


def _sentence_spans(text: str, protected: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Where each sentence or line starts and ends. A quotation stays whole, and a list's number with its item."""
    start = len(text) - len(text.lstrip())
    for match in _BREAK.finditer(text, start):
        sentence = text[start : match.end()].rstrip()
        end = start + len(sentence)
        if not (sentence[:-1].isdigit() or (protected and any(first < end < last for first, last in protected))):
            yield start, end
            start = match.end()
    if start < len(text):
        yield start, len(text.rstrip())


def _may_mention(sentence: str, words: list[str], vocabulary: Vocabulary, kinds: Set[str] | None) -> bool:
    if sentence.startswith("|"):
        return True
    cues = vocabulary.cues.intersection(words)
    if vocabulary.anchors.isdisjoint(words) and ":" not in sentence and not sentence.startswith(("-", "*", "•")):
        step = -1 if vocabulary.rules.ADJECTIVES_FOLLOW else 1  # a noun that no list has may end like a person's
        if not any(vocabulary.rules.AGENT_ENDING.search("".join(words[words.index(cue) + step :][:1])) for cue in cues):
            return False
    if cues and any(_may_count(cue, words, sentence, vocabulary, kinds) for cue in cues):
        return True
    if vocabulary.pattern_cues.isdisjoint(words) and not vocabulary.number_cue.search(sentence):
        return False
    tokens = _ROUGH_TOKEN.findall(folded(sentence).replace("’", "'"))
    return any(entry.kinds & (kinds or entry.kinds) for _, entry in pattern_matches(tokens, vocabulary).values())


def _may_count(cue: str, words: list[str], sentence: str, vocabulary: Vocabulary, kinds: Set[str] | None) -> bool:
    """False where a phrase has only one of its words here, or a colour stands before a thing."""
    entries, line = vocabulary.entries, " ".join(words)
    if any(phrase in line for phrase in vocabulary.phrases.get(cue, ())):
        return True
    if cue not in entries or not entries[cue].kinds & (kinds or entries[cue].kinds):
        return False
    if vocabulary.rules.ADJECTIVES_FOLLOW or cue not in vocabulary.sets["close"] or words.count(cue) > 1:
        return True
    after = "".join(words[words.index(cue) + 1 :][:1])
    before_thing = not any(
        after in listed for listed in (entries, vocabulary.longest, vocabulary.sets["trades"], vocabulary.sets["parts"])
    )
    return not (before_thing and f"{cue} {after}" in sentence and vocabulary.rules.guess_tag(after) == "word")


def _context(sentences: list[list[str]], place: int, vocabulary: Vocabulary) -> Context:
    people, personal, animals = vocabulary.people, vocabulary.personal, vocabulary.animals
    earlier = [word for words in sentences[:place] for word in words]
    so_far = earlier + sentences[place]
    introduced = not (people.isdisjoint(earlier) and personal.isdisjoint(earlier))
    any_person = any(not people.isdisjoint(words) for words in sentences)
    if animals.isdisjoint(so_far):
        has_person = any_person or any(not personal.isdisjoint(words) for words in sentences)
        return Context(has_person, has_person, only_animals=False, introduced=introduced)
    named = [word for word in earlier or so_far if word in people or word in animals]
    plural = next((word for word in reversed(named) if vocabulary.entries[word].plural), None)
    # Whoever comes first decides: "a baby holds a cat", but "a baby elephant" and "a mother and her calf".
    first = next(at for at, word in enumerate(so_far) if word in animals or word in personal)
    after = vocabulary.entries.get("".join(so_far[first + 1 : first + 2]))
    qualifies = after is not None and after.tag in ("animal", "and", "of", "with", "adjective")
    person = not people.isdisjoint(so_far) or not (so_far[first] in animals or qualifies)
    return Context(any_person or person, plural in people if plural else person, not person, introduced)


@dataclass(frozen=True)
class Mention:
    """`text[start:end]` says something of this kind about a person. It is a guess unless that person is `named`."""

    kind: str
    start: int
    end: int
    named: bool = False


class MentionFinder:
    """Finds mentions, with a user's `words` listed by kind. A new key is a new kind.

    Each text is read in its own language, and in `lang` if it shows none. What the style keeps is no mention.
    """

    def __init__(self, lang: str = "en", words: Words | None = None, style: Style = DEFAULT) -> None:
        self.lang, self.style, self._words = lang, style, user_words(words)
        self.kinds = tuple(dict.fromkeys([*KINDS, *(kind for kind, _ in self._words), *[STYLE] * bool(style.replace)]))
        self.digest = _vocabulary(lang, self._words).digest

    def find(self, text: str, lang: str | None = None) -> list[Mention]:
        if not isinstance(text, str):
            raise InputError(f"find_mentions takes one string, not {type(text).__name__}. Call it on each caption.")
        lang, plain = lang or language_for(text, self.lang) or self.lang, Plain(text)
        found = self._mentions(plain.text, lang)
        if plain.text is not text:
            found = [Mention(m.kind, *plain.span(m.start, m.end), m.named) for m in found]
        return sorted(set(found), key=lambda mention: (mention.start, mention.end, mention.kind))

    def _mentions(self, text: str, lang: str) -> list[Mention]:
        words, style = _vocabulary(lang, self._words), style_in(self.style, lang)
        found = [Mention("gender", word.start, word.end, word.named) for word in gender_words(text, lang, style)]
        for passage in passages(text, words):
            attachment = read(text[passage.start : passage.end], passage.context, words)
            for index, named in said_of(attachment, passage.start, text, style):
                start, end = (passage.start + at for at in (attachment.units[index].start, attachment.units[index].end))
                found += [Mention(kind, start, end, named) for kind in attachment.units[index].kinds]
        for tokens in replaced(doc := document(text, lang, style)) if style.replace else ():
            start, end = doc.spans[tokens[0]][0], doc.spans[tokens[-1]][1]
            if not any(m.kind in style.strip and not m.named and m.start < end and start < m.end for m in found):
                found.append(Mention(STYLE, start, end))
        return found


def find_mentions(text: str, lang: str = "en", words: Words | None = None, *, style: StyleLike = None) -> list[Mention]:
    """What the text says of a person, in order. `words` adds words and kinds, as in `{"hair": ["bald"]}`.

    >>> [(m.kind, m.start, m.end) for m in find_mentions("An old nurse crosses an old bridge.")]
    [('age', 3, 6), ('job', 7, 12)]
    """
    return MentionFinder(lang, words, style_of(style)).find(text)


def said_of(attachment: Attachment, start: int, text: str, style: Style) -> Iterator[tuple[int, bool]]:
    """Each mention that the style does not keep, and whether its person is named. The sentence is `text[start:]`."""
    units = attachment.units
    for index in attachment.mentions():
        doc = document(text, units.vocabulary.lang, style)
        tokens, people = doc.within(start + units[index].start, start + units[index].end), cast_of(doc).people
        entry = units.vocabulary.rules.lexicon.get(units[index].word)
        gendered = entry and entry.gender and entry.sort is Sort.PLAIN and units[index].tag == "person"
        gendered = gendered and not units.is_plainly_someone(index)
        if gendered and all(word.end != start + units[index].end for word in gender_words(text, doc.lang, style)):
            continue  # the rules for gender found no one, as in "shoes for boys"
        if _in_title(doc, tokens):
            continue
        if doc.kept.isdisjoint(tokens) and not doc.protected.issuperset(tokens):
            bearer = doc.within(start, start + units[attachment.bearer(index)].end).stop if people else 0
            last = max((at for at in people if at < bearer and (people[at].sure or people[at].gender)), default=-1)
            yield index, cast_of(doc).knows(last) or any(map(cast_of(doc).knows, tokens))


def _in_title(doc: Doc, tokens: range) -> bool:
    """As in "The Old Man and the Sea"."""
    if not all(at in doc.capitals for at in range(tokens.start, tokens.stop + 1)):
        return False
    titled = tokens.start - 1 in doc.capitals and doc[tokens.start - 1] == "the" and not doc.opens(tokens.start - 1)
    titled |= tokens.stop + 1 in doc.capitals and not doc.opens(tokens.start)
    return titled and not (doc.title_case or doc.shouted(tokens.start))


def replaced(doc: Doc) -> list[range]:
    """The tokens of each phrase that the style replaces."""
    found = doc.phrases(tuple(doc.style.replace))
    return [tokens for tokens in found if doc.quoted.isdisjoint(tokens) and doc.kept.isdisjoint(tokens)]


@lru_cache(maxsize=16)
def style_in(style: Style, lang: str) -> Style:
    """The style with its new wordings kept too, and with every inflection of what it keeps."""
    if not (phrases := [phrase.lower() for phrase in (*style.keep, *style.replace.values())]):
        return style
    forms = {form for phrase in style.keep for form, _ in language(lang).forms(phrase.lower(), "person")}
    kept = {*forms, *(phrase for phrase in phrases if not vocabulary(lang).cues.isdisjoint(Doc(phrase).words))}
    return Style(style.strip, sorted(kept - {old.lower() for old in style.replace}), style.replace, style.people)


@lru_cache(maxsize=8)
def _vocabulary(lang: str, words: tuple[tuple[str, str], ...]) -> Vocabulary:
    return extended(vocabulary(lang), words)

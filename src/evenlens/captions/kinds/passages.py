"""The sentences of a text that may hold a mention. Those with no listed word need no parsing."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from evenlens.captions.kinds.attachment import Attachment, Context
from evenlens.text.quotations import protected_spans
from evenlens.text.senses import settle
from evenlens.text.tagged import TaggedSentence, pattern_matches
from evenlens.text.vocabulary import Vocabulary, folded, split_words

_BREAK = re.compile(
    r"""[.!?\n] (?: (?<=\n)\s* | (?<!\b[MDS][rst]\.)(?<!Mrs\.)(?<!Sra\.)(?<!approx\.) ["”’)*]*\s+(?![a-z]) )""",
    re.VERBOSE,
)
_NO_ANCHOR_NEEDED = re.compile(r":|^[-*•]")
_REACH = 30  # sentences to each side that may say who is meant
_ROUGH_TOKEN = re.compile(r"""[^\W_]+|'s\b|[^\w\s*#>|•"“”\[\]-]""")


@dataclass(frozen=True)
class Passage:
    """A sentence or a line: characters `start` to `end` of its text."""

    start: int
    end: int
    context: Context


def passages(text: str, vocabulary: Vocabulary, kinds: Set[str] | None = None) -> Iterator[Passage]:
    protected = protected_spans(text)
    spans = list(_sentence_spans(text, protected))
    sentences = [split_words(text[start:end]) for start, end in spans]
    for place, (start, end) in enumerate(spans):
        quoted = protected and any(opening <= start and end <= closing for opening, closing in protected)
        if not quoted and _may_mention(text[start:end], sentences[place], vocabulary, kinds):
            first = max(place - _REACH, 0)
            yield Passage(start, end, _context(sentences[first : place + _REACH], place - first, vocabulary))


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
    if vocabulary.anchors.isdisjoint(words) and not _NO_ANCHOR_NEEDED.search(sentence):
        step = -1 if vocabulary.rules.ADJECTIVES_FOLLOW else 1  # a noun that no list has may end like a person's
        if not any(vocabulary.rules.AGENT_ENDING.search("".join(words[words.index(cue) + step :][:1])) for cue in cues):
            return False
    if any(_may_count(cue, words, sentence, vocabulary, kinds) for cue in cues):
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

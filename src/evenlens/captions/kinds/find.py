"""Finding what a text says of a person's gender, race, age, looks, body, mood, religion, disability, wealth or job."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from evenlens.captions.gender import gender_words
from evenlens.captions.kinds.attachment import Attachment
from evenlens.captions.kinds.passages import passages, read
from evenlens.errors import InputError
from evenlens.text.detect import language_for
from evenlens.text.document import Doc
from evenlens.text.language import language
from evenlens.text.lexicon import Sort
from evenlens.text.markup import Plain
from evenlens.text.names import cast_of
from evenlens.text.style import DEFAULT, KINDS, Style, StyleLike, style_of
from evenlens.text.vocabulary import Vocabulary, Words, extended, user_words, vocabulary

STYLE = "style"  # the kind of a phrase that the house style replaces, where it has no other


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
        found = {Mention(m.kind, *plain.span(m.start, m.end), m.named) for m in self._mentions(plain.text, lang)}
        return sorted(found, key=lambda mention: (mention.start, mention.end, mention.kind))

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
        titled = all(at in doc.capitals for at in range(tokens.start - 1, tokens.stop + 1))  # "The Old Man and the Sea"
        if titled and doc[tokens.start - 1] == "the" and not (doc.opens(tokens.start - 1) or doc.title_case):
            continue
        if doc.kept.isdisjoint(tokens) and not doc.protected.issuperset(tokens):
            bearer = doc.within(start, start + units[attachment.bearer(index)].end).stop if people else 0
            last = max((at for at in people if at < bearer and (people[at].sure or people[at].gender)), default=-1)
            yield index, cast_of(doc).knows(last) or any(map(cast_of(doc).knows, tokens))


def replaced(doc: Doc) -> list[range]:
    """The tokens of each phrase that the style replaces."""
    found = doc.phrases(tuple(doc.style.replace))
    return [tokens for tokens in found if doc.quoted.isdisjoint(tokens) and doc.kept.isdisjoint(tokens)]


@lru_cache(maxsize=8)
def document(text: str, lang: str, style: Style) -> Doc:
    """A text's tokens, for reading alone."""
    return language(lang).doc(text, style)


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

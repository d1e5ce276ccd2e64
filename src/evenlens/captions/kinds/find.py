"""Finding what a text says of a person's gender, race, age, looks, body, mood, religion, disability, wealth or job."""

from dataclasses import dataclass
from functools import lru_cache

from evenlens.captions.gender import gender_words
from evenlens.captions.kinds.passages import passages, read
from evenlens.errors import InputError
from evenlens.text.vocabulary import KINDS as KINDS
from evenlens.text.vocabulary import Vocabulary, Words, extended, user_words, vocabulary


@dataclass(frozen=True)
class Mention:
    """`text[start:end]` says something of this kind about a person."""

    kind: str
    start: int
    end: int


class MentionFinder:
    """Finds mentions in one language, with a user's `words` listed by kind. A new key is a new kind."""

    def __init__(self, lang: str = "en", words: Words | None = None) -> None:
        self.lang, self._words = lang, user_words(words)
        self.kinds = tuple(dict.fromkeys([*KINDS, *(kind for kind, _ in self._words)]))
        self.digest = _vocabulary(lang, self._words).digest

    def find(self, text: str) -> list[Mention]:
        if not isinstance(text, str):
            raise InputError(f"find_mentions takes one string, not {type(text).__name__}. Call it on each caption.")
        words = _vocabulary(self.lang, self._words)
        found = {Mention("gender", start, end) for _, _, start, end in gender_words(text, self.lang)}
        for passage in passages(text, words):
            attachment = read(text[passage.start : passage.end], passage.context, words)
            for unit in map(attachment.units.__getitem__, attachment.mentions()):
                found.update(Mention(kind, passage.start + unit.start, passage.start + unit.end) for kind in unit.kinds)
        return sorted(found, key=lambda mention: (mention.start, mention.end, mention.kind))


def find_mentions(text: str, lang: str = "en", words: Words | None = None) -> list[Mention]:
    """What the text says of a person, in order. `words` adds words and kinds, as in `{"hair": ["bald"]}`.

    >>> [(m.kind, m.start, m.end) for m in find_mentions("An old nurse crosses an old bridge.")]
    [('age', 3, 6), ('job', 7, 12)]
    """
    return MentionFinder(lang, words).find(text)


@lru_cache(maxsize=8)
def _vocabulary(lang: str, words: tuple[tuple[str, str], ...]) -> Vocabulary:
    return extended(vocabulary(lang), words)

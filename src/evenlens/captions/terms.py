"""What a caption says of the scene, apart from its people: activities, objects and other words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

from evenlens.captions.tokens import Tokens
from evenlens.text.language import language


class Terms:
    """Folds each word to one term: "laptops" to "laptop", "rides" to "riding", "sofa" to "couch"."""

    def __init__(self, captions: Iterable[Tokens], lang: str = "en") -> None:
        seen = Counter(chain.from_iterable(captions))
        self._language = language(lang)
        self._objects = self._language.objects
        self._pairs = {tuple(form.split()): name for form, name in self._objects.items() if " " in form}
        folded = ((word, self._language.term_for(word, seen)) for word in seen)
        self._terms = {word: self._objects.get(word, term) for word, term in folded if term}

    def of(self, caption: Sequence[str]) -> set[str]:
        pairs = [pair for pair in pairwise(caption) if pair in self._pairs]
        used = set(chain.from_iterable(pairs))
        single = {self._terms[word] for word in caption if word in self._terms and word not in used}
        return single | {self._pairs[pair] for pair in pairs}

    def kind(self, term: str) -> str:
        if term in self._objects:
            return "object"
        return "activity" if self._language.is_activity(term) else "word"

"""An English text: its signs and titles are protected, and its "a" and "an" follow the edits."""

from functools import cached_property

from evenlens.text.document import Sentence
from evenlens.text.en.grammar import FUNCTION_WORDS, article_for
from evenlens.text.en.writing import written_words


class EnglishSentence(Sentence):
    function_words = FUNCTION_WORDS

    @cached_property
    def protected(self) -> frozenset[int]:
        return self.quoted | written_words(self)

    def mend_before(self, index: int, word: str) -> None:
        article = article_for(word.lower() if word.isupper() and self.shouted(index) else word.split(" ")[0] or word)
        if self[index - 1] in ("a", "an") and self[index - 1] != article:
            self.replace(index - 1, article)

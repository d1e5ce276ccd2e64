"""A Portuguese text, with its signs, titles and fixed phrases protected."""

from functools import cached_property

from evenlens.text.document import Doc
from evenlens.text.pt import grammar as g
from evenlens.text.pt.people import IDIOMS, LEXICON, TITLES
from evenlens.text.style import DEFAULT, Style

_BARE_AFTER = g.words("escrito escrita dizeres frase palavra palavras lê se")
_AFTER_A_COPULA = g.POSTURES | g.STANCES | g.PREPOSITIONS | g.CONTRACTIONS | g.words("um uma o")
_IDIOM_CUES = frozenset(max(idiom.split(), key=len) for idiom in IDIOMS)
_CUES = g.WRITING | {"lê", "se"}
_RESUMING = g.words(", ) enquanto atrás diante acima abaixo perto") | g.STANCES


class PortugueseDoc(Doc):
    lang, function_words = "pt", g.FUNCTION_WORDS

    def __init__(self, text: str, style: Style = DEFAULT) -> None:
        super().__init__(text, style)
        if "esta" in self.words or "estao" in self.words:  # "está" and "estão" without their accents
            verbs = (g.is_gerund(after) or after in _AFTER_A_COPULA for after in [*self.words[1:], ""])
            spelt = zip(self.words, verbs, strict=True)
            self.words = ["estão" if w == "estao" else "está" if w == "esta" and verb else w for w, verb in spelt]

    @cached_property
    def protected(self) -> frozenset[int]:
        idioms = [] if _IDIOM_CUES.isdisjoint(self.words) else self.phrases(IDIOMS)
        return self.quoted.union(self.kept, self.names, *idioms, *self.signs)

    def is_name(self, index: int) -> bool:
        """Whether the token has a capital that neither its place nor the writer's style explains."""
        if not self.written(index)[:1].isupper() or self.opens(index):
            return False
        before = self[index - 1]
        if not (before[:1].isalnum() or before in (",", "-", ".")) or (before.isdecimal() and self.opens(index - 1)):
            return False  # after a dash, an emoji or a list's number
        line = self.around(index)
        has_verb = any(_is_verb(self.written(i)) for i in line)
        return has_verb or not (self.shouted(index) or (self.titled(line) and self.written(line.stop - 1).istitle()))

    @cached_property
    def names(self) -> frozenset[int]:
        """The tokens of names, titles and slogans in capitals."""
        return frozenset(index for index in self.capitals if self.is_name(index) or self._opens_title(index))

    def _opens_title(self, index: int) -> bool:
        """ "Homens de Preto" is a title, but "Homens de Recife" are people."""
        if self[index] not in LEXICON or self[index] in TITLES or self[index] in g.PRONOUNS:
            return False
        linked = self[index + 1] in g.FUNCTION_WORDS and self.is_name(index + 2)
        common = self[index + 2] in g.ADJECTIVES or self[index + 2] in g.NOUNS or _is_verb(self[index + 2])
        return self.is_name(index + 1) or (linked and common)

    @cached_property
    def signs(self) -> list[range]:
        """The runs of tokens that the text says are written in the picture, though it puts no quotes around them."""
        found = []
        for index in self.places(_CUES):
            word = self[index]
            reads = (self[index - 1], word) == ("se", "lê") or (word == "se" and self[index - 2] == "lê")
            if not (word in g.WRITING or reads) or index in self.quoted:
                continue
            if self[index + 1] == ":" and (self.opens(index) or self[index - 1] == "de"):  # a label, as in "Legenda:"
                continue
            first = index + 1 + (self[index + 1] == ":")
            marked = first > index + 1 or self.written(first)[:1].isupper()
            if first in self.quoted or not (marked or (word in _BARE_AFTER and self._is_bare(first))):
                continue
            end = self.around(index).stop
            found.append(range(first, next((i for i in range(first + 1, end) if self._resumes(i, first)), end)))
        return [sign for sign in found if sign]

    def _is_bare(self, index: int) -> bool:
        word = self[index]
        return word.isalpha() and not (
            word in g.FUNCTION_WORDS or word in g.ADJECTIVES or _is_verb(word) or g.is_gerund(word)
        )

    def _resumes(self, index: int, first: int) -> bool:
        """Whether the description goes on at this token, after a sign that starts at `first`."""
        word = self.written(index)
        if self.written(first).isupper() and len(self[first]) > 1:
            return word.islower()
        if self.written(index - 1).istitle() and index > first + 1 and word.islower():
            ahead = index + 1 if word in g.FUNCTION_WORDS else index
            if not (self.written(ahead).istitle() or self.written(ahead + 1).istitle()):
                return True
        if word in g.COPULAS and (self[index + 1] in g.WRITING or g.is_participle(self[index + 1])):
            return True
        return word in _RESUMING or self[index + 1] in g.SIDES or (word == "e" and _is_verb(self[index + 1]))


def _is_verb(word: str) -> bool:
    return word in g.FINITE or word in g.COPULAS

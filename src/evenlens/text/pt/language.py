"""Portuguese as a `Language`."""

from collections.abc import Mapping

from evenlens.captions.pt import mentions, terms
from evenlens.captions.pt.rewriting.neutralize import neutralize
from evenlens.text.document import Sentence
from evenlens.text.language import Language, Naming
from evenlens.text.pt import grammar
from evenlens.text.pt.document import PortugueseSentence
from evenlens.text.pt.people import ALSO_THINGS, BABIES, COMMON_IF_ACTING, COMMON_IF_MASCULINE, LEXICON, UNGENDERED


class Portuguese:
    name = "Portuguese"
    lexicon = LEXICON
    vocabulary = frozenset().union(
        *(grammar.FUNCTION_WORDS, grammar.ADJECTIVES, grammar.NOUNS, grammar.COPULAS, grammar.FINITE),
        *(grammar.GERUNDS.values(), LEXICON, UNGENDERED),
    )
    people = frozenset((*LEXICON, "pessoa", "pessoas", "criança", "crianças", "alguém")).difference(
        grammar.PRONOUNS, ALSO_THINGS, BABIES, COMMON_IF_MASCULINE, COMMON_IF_ACTING
    )
    objects: Mapping[str, str] = grammar.OBJECTS
    naming: Naming | None = None

    gender_words = staticmethod(mentions.gender_words)
    gender_spans = staticmethod(mentions.gender_spans)
    may_be_gendered = staticmethod(mentions.may_be_gendered)
    neutralize = staticmethod(neutralize)
    is_content = staticmethod(grammar.is_content)
    term_for = staticmethod(terms.term_for)
    is_activity = staticmethod(terms.is_activity)

    def sentence(self, text: str) -> Sentence:
        return PortugueseSentence(text)


LANGUAGE: Language = Portuguese()

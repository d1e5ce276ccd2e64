"""English as a `Language`."""

from collections.abc import Mapping

from evenlens.captions.en import mentions, naming, terms
from evenlens.captions.en.lexicon import LEXICON
from evenlens.captions.en.rewriting.neutralize import neutralize
from evenlens.captions.en.sentence import EnglishSentence
from evenlens.text.document import Sentence
from evenlens.text.en import grammar
from evenlens.text.language import Language, Naming

_NOT_ONLY_PEOPLE = grammar.words("adult baby batter couple diner family fan figure model pitcher speaker")


class English:
    name = "English"
    lexicon = LEXICON
    vocabulary = frozenset().union(
        *(grammar.FUNCTION_WORDS, grammar.ADJECTIVES, grammar.ANY_PEOPLE, grammar.ANY_ANIMALS, grammar.NUMBERS),
        *(grammar.VERBS, grammar.VERBS_IN_S, grammar.NOUN_VERBS, grammar.NOUN_VERBS_IN_S, grammar.PARTICIPLES),
        *(LEXICON, terms.OBJECTS),
    )
    people = (grammar.ANY_PEOPLE - grammar.with_plurals(_NOT_ONLY_PEOPLE)) | {
        word for word in LEXICON if word.endswith(("man", "men"))
    }
    objects: Mapping[str, str] = terms.OBJECTS
    naming: Naming | None = naming

    gender_words = staticmethod(mentions.gender_words)
    gender_spans = staticmethod(mentions.gender_spans)
    may_be_gendered = staticmethod(mentions.may_be_gendered)
    neutralize = staticmethod(neutralize)
    is_content = staticmethod(grammar.is_content)
    term_for = staticmethod(terms.term_for)
    is_activity = staticmethod(terms.is_activity)

    def sentence(self, text: str) -> Sentence:
        return EnglishSentence(text)


LANGUAGE: Language = English()

"""Portuguese words for what a scene holds, folded to one form each."""

from collections import Counter

from evenlens.text.lexicon import Kind
from evenlens.text.pt.grammar import ADJECTIVES, GERUNDS, NOUNS, inflect, is_content, is_gerund, is_participle
from evenlens.text.pt.people import COMMON, LEXICON, SEX_ADJECTIVES

_SAYS_NOTHING = {"pessoa", "pessoas", "há", "tem", "têm", "fazendo", "sexo", *SEX_ADJECTIVES}
_SAYS_NOTHING |= {word for word, entry in LEXICON.items() if word not in COMMON or entry.kind is Kind.PRONOUN}

is_activity = is_gerund


def term_for(word: str, seen: Counter[str]) -> str | None:
    """Adjectives fold to the masculine, or "sentada" would seem to be said of women alone."""
    if len(word) < 2 or not is_content(word) or word in _SAYS_NOTHING:
        return None
    if word not in NOUNS:
        if word in GERUNDS and GERUNDS[word] in seen:
            return GERUNDS[word]
        masculine = inflect(word.removesuffix("s"), feminine=False)
        if masculine in ADJECTIVES or (is_participle(word) and masculine[:-3] + "ar" in GERUNDS):
            return masculine
    singular = word.removesuffix("s")
    return singular if seen[singular] > seen[word] and is_content(singular) else word

"""Making articles, adjectives and pronouns agree with a person's new noun."""

from evenlens.captions.pt.parsing import tags
from evenlens.captions.pt.parsing.adjectives import is_named
from evenlens.captions.pt.parsing.phrases import Phrase
from evenlens.captions.pt.parsing.tags import is_adjective
from evenlens.captions.pt.rewriting.nouns import Neutrals, is_feminine
from evenlens.text.document import Doc
from evenlens.text.pt import grammar as g
from evenlens.text.pt.people import FEMININE_PEOPLE, QUALIFIERS


def new_gender(phrase: Phrase, neutrals: Neutrals) -> bool | None:
    """Whether the words that agree with the phrase become feminine or masculine. None if they stay."""
    if is_named(phrase):
        return None
    source = next((link for link in phrase.chain if link.is_noun or link in neutrals), phrase.referent)
    if source in neutrals:
        return is_feminine(neutrals[source])
    if any(member in neutrals for member in source.members):
        return all(is_feminine(neutrals[m]) if m in neutrals else m.feminine for m in source.members)
    return True if source.text in FEMININE_PEOPLE and phrase.text in g.PRONOUNS else None


def agree(doc: Doc, phrase: Phrase, feminine: bool | None) -> None:
    if feminine is None or (feminine == phrase.feminine and not phrase.members):
        return
    pronoun = [phrase.head] if phrase.head and not phrase.is_noun else []
    for word in (*phrase.before, *pronoun, *phrase.adjectives):
        old = doc[word.last]
        fixed = max(word.last, phrase.last) in doc.protected - doc.kept
        fixed |= word.last > word.index and not is_adjective(old)  # "sem-teto"
        if not fixed and (new := g.inflect(old, feminine)) != old:
            doc.replace(word.last, new)
            if word.tag is tags.ADJECTIVE and not (is_adjective(old) or old in g.DETERMINERS or old in QUALIFIERS):
                doc.flag(word.last, "is taken for an adjective, and made to agree")

"""One pass over an English text, in the order that the rules need."""

from evenlens.captions.en import naming as naming
from evenlens.captions.en.mentions import find_gender_words, find_titles
from evenlens.captions.en.mentions import find_gendered as find_gendered
from evenlens.captions.en.mentions import may_be_gendered as may_be_gendered
from evenlens.captions.en.rewriting.ages import with_ages
from evenlens.captions.en.rewriting.hedges import drop_hedges, drop_restated
from evenlens.captions.en.rewriting.labels import introduce, label_people
from evenlens.captions.en.rewriting.nouns import described_noun, drop_adjective, rewrite_noun
from evenlens.captions.en.rewriting.pairs import rewrite_pair
from evenlens.captions.en.rewriting.pronouns import make_it, rewrite_pronoun
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.lexicon import Lexicon, Sort


def neutralize(doc: Doc, lexicon: Lexicon) -> None:
    mentions, animals_pronouns = find_gender_words(doc, lexicon)
    gendered = {mention.last for mention in mentions if mention.entry.sort is not Sort.USER}
    if drop_hedges(doc, gendered):
        return  # the next pass reads what is left
    for pronoun in animals_pronouns:
        make_it(doc, pronoun.last)
    mentions = with_ages(doc, mentions)
    people = label_people(doc, mentions)
    drop_restated(doc, gendered)
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if doc.edited(mention.last):
            continue
        if mention.entry.sort is Sort.PRONOUN:
            rewrite_pronoun(doc, mention)
        elif following and not doc.edited(following.last) and rewrite_pair(doc, mention, following):
            continue
        elif (noun := described_noun(doc, mention)) is not None:
            drop_adjective(doc, mention, noun)
        else:
            rewrite_noun(doc, mention)
    introduce(doc, people)
    for index in find_titles(doc):
        doc.flag(index, "gives a gender, but is kept as part of a name")
    if not g.GENDERED_ADJECTIVES.isdisjoint(doc.words):
        for index, word in enumerate(doc.words):
            if word in g.GENDERED_ADJECTIVES and index not in doc.protected:
                doc.flag(index, "may give a gender, but is kept")

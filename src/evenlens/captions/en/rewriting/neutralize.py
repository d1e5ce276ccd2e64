"""One pass over an English text, in the order that the rules need."""

from evenlens.captions.en.lexicon import GENDERED_ADJECTIVES
from evenlens.captions.en.mentions import find_gender_words, find_titles
from evenlens.captions.en.rewriting.ages import with_ages
from evenlens.captions.en.rewriting.hedges import drop_hedges, drop_restated
from evenlens.captions.en.rewriting.labels import introduce, label_people
from evenlens.captions.en.rewriting.nouns import described_noun, drop_adjective, rewrite_noun
from evenlens.captions.en.rewriting.pairs import rewrite_pair
from evenlens.captions.en.rewriting.pronouns import make_it, rewrite_pronoun
from evenlens.text.document import Sentence
from evenlens.text.lexicon import Kind, Lexicon


def neutralize(sentence: Sentence, lexicon: Lexicon) -> None:
    mentions, animals_pronouns = find_gender_words(sentence, lexicon)
    gendered = {mention.last for mention in mentions if mention.entry.kind is not Kind.USER}
    if drop_hedges(sentence, gendered):
        return  # the next pass reads what is left
    for pronoun in animals_pronouns:
        make_it(sentence, pronoun.last)
    mentions = with_ages(sentence, mentions)
    people = label_people(sentence, mentions)
    drop_restated(sentence, gendered)
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if sentence.edited(mention.last):
            continue
        if mention.entry.kind is Kind.PRONOUN:
            rewrite_pronoun(sentence, mention)
        elif following and not sentence.edited(following.last) and rewrite_pair(sentence, mention, following):
            continue
        elif (noun := described_noun(sentence, mention)) is not None:
            drop_adjective(sentence, mention, noun)
        else:
            rewrite_noun(sentence, mention)
    introduce(sentence, people)
    for index in find_titles(sentence):
        sentence.flag(index, "gives a gender, but is kept as part of a name")
    if not GENDERED_ADJECTIVES.isdisjoint(sentence.words):
        for index, word in enumerate(sentence.words):
            if word in GENDERED_ADJECTIVES and index not in sentence.protected:
                sentence.flag(index, "may give a gender, but is kept")

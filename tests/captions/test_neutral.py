import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenlens.captions.gender import gender_words
from evenlens.captions.labels import genders_named
from evenlens.captions.neutral import neutralize, rewrite
from evenlens.errors import InputError
from evenlens.text.en.grammar import LEXICON

REWRITES = """
A male, dog in hand, walks. | A person, dog in hand, walks.
A man rides his bike. | A person rides their bike.
Two ladies and three boys. | Two people and three children.
The ladies' hats and the girl's doll. | The people's hats and the child's doll.
The firemen's truck and the princess' crown. | The firefighters' truck and the royal's crown.
A waitress serves an actress and a police man. | A server serves an actor and a police officer.
An uncle waves. | A relative waves.
A mother-in-law and a father-son duo. | A parent-in-law and a parent-child duo.
A brother and his sister. | A person and their sibling.
The groom kisses his bride. | The newlywed kisses their new spouse.
A baby girl, two teenage boys and an adult male. | A baby, two teenagers and an adult.
A women holds a mans hat. | A person holds a person's hat.
Two man in a two man tent. | Two people in a two person tent.
He gave her her book. | They gave them their book.
The book is his, and the pen is hers. | The book is theirs, and the pen is theirs.
A man gives her flowers. | A person gives them flowers.
A woman gives her dog a treat. | A person gives their dog a treat.
A woman hands her keys to a valet. | A person hands their keys to a valet.
A coach helps her cross the street. | A coach helps them cross the street.
A man behind her holds a sign. | A person behind them holds a sign.
A crowd behind her watching tennis. | A crowd behind them watching tennis.
A rider in her riding boots. | A rider in their riding boots.
Walk her home, then walk to her home. | Walk them home, then walk to their home.
The cake made her very happy. | The cake made them very happy.
A child with her brightly colored kite. | A child with their brightly colored kite.
A man or woman holding his or her phone. | A person holding their phone.
She did it herself. | They did it themselves.
She washes, dries and folds the clothes. | They wash, dry and fold the clothes.
He carries bags and boxes. | They carry bags and boxes.
She buys apples and oranges and eats them. | They buy apples and oranges and eat them.
She always tries and never gives up. | They always try and never give up.
She lies on the bed and ties her shoes. | They lie on the bed and tie their shoes.
She's wearing a hat and he's got a tie. | They're wearing a hat and they've got a tie.
He likes it, but doesn't say so. | They like it, but don't say so.
Is he ready? Where has she gone? | Are they ready? Where have they gone?
She, however, is late. | They, however, are late.
He stands while the dog sits and waits. | They stand while the dog sits and waits.
A man who is holding his hat walks and talks. | A person who is holding their hat walks and talks.
A man and a woman are dancing. | Two people are dancing.
A young man and woman pose. | Two young people pose.
Two women and a man cook. | Three people cook.
A crowd of men and women. | A crowd of people.
The bride and groom cut the cake. | The newlyweds cut the cake.
A man and a woman in a red dress. | A person and another person in a red dress.
A female umpire and a male engineer. | An umpire and an engineer.
Female tennis player serving. | Tennis player serving.
A male and a female skier. | Two skiers.
A young male surfs a wave. | A young person surfs a wave.
A woman doctor and an all-male band. | A doctor and a single-gender band.
A young, female skier. | A young skier.
People behind her look bored. | People behind them look bored.
She looks at the menu and orders food. | They look at the menu and order food.
He holds two cups and drinks from one. | They hold two cups and drink from one.
A dog chases his tail while a man watches him. | A dog chases his tail while a person watches him.
A woman feeds a duck and her ducklings. | A person feeds a duck and her ducklings.
Her dog is bigger than his. | Their dog is bigger than theirs.
A rider on her moped with her adoring fans. | A rider on their moped with their adoring fans.
A lady ducks beside a girl horse riding. | A person ducks beside a child horse riding.
A male dog walker. | A dog walker.
A MAN RIDES HIS BIKE AS HE WAVES. | A PERSON RIDES THEIR BIKE AS THEY WAVE.
A FEMALE ATHLETE RUNS | AN ATHLETE RUNS
A Policeman Riding His Bike | A Police Officer Riding Their Bike
A man’s hat, and she’s here. | A person’s hat, and they’re here.
a man 's dog follows him . | a person 's dog follows them .
A dog wags his tail at a woman. | A dog wags his tail at a person.
A woman watches a dog wag his tail. | A person watches a dog wag his tail.
A mother and her dog. | A parent and their dog.
A vet holds a cat in her arms. | A vet holds a cat in their arms.
The dog follows her everywhere. | The dog follows them everywhere.
A hot dog in his hand. | A hot dog in their hand.
Two men man the boat. | Two people man the boat.
A cowboy in a cowboy hat. | A cowhand in a cowboy hat.
King Charles waves to a man. | King Charles waves to a person.
"""

UNCHANGED = """
A snowman near a manhole, a human and a mannequin.
A German shepherd on an ottoman in Manhattan.
A snow man beside a man-made lake and a lady bug.
Dr. King with Lady Gaga, Wonder Woman and Spider-Man.
A Girl Scout at Burger King on Mother's Day.
The Queen of England waves.
A king-size bed and a queen bed.
A mother elephant and her calf.
A mother and her baby giraffe.
A baby zebra follows its mother.
A male and female lion rest.
A large male, adult lion rests.
Two lions, a male and a female.
A cat grooms himself as he sits on his bed.
A cable with a male USB connector.
A men's restroom and the ladies room.
The girls soccer team.
Women's linen shirt in navy, front view
Men's running shoes, size 10
Riverside College Women's Eight in 1931
A banner from the women's suffrage movement
Hiking boots for women
Male collared brown lemur
A female green-backed firecrown on a twig
A sign that says "Men at Work".
See man.jpg at https://example.org/woman/his
"""


@pytest.mark.parametrize("line", REWRITES.strip().splitlines())
def test_rewrites(line):
    text, neutral = line.split(" | ")
    assert neutralize(text) == neutral
    assert neutralize(neutral) == neutral


@pytest.mark.parametrize("text", UNCHANGED.strip().splitlines())
def test_animals_names_and_things_stay(text):
    assert neutralize(text) == text
    assert not genders_named(text)


def test_spacing_and_punctuation_stay():
    assert neutralize("  a  man,\this (café) dog…\n") == "  a  person,\ttheir (café) dog…\n"


def test_every_listed_word_is_found_and_rewritten():
    for word, entry in LEXICON.items():
        text = f"We saw the {word}."
        assert [found[:2] for found in gender_words(text)] == [(word, entry.gender)]
        assert LEXICON.keys().isdisjoint(neutralize(text).lower().strip(".").split())


def test_changes_say_where_and_what():
    text = "A man waves as he walks."
    changes = rewrite(text).changes
    assert [(c.before, c.after) for c in changes] == [("man", "person"), ("he walks", "they walk")]
    assert all(text[c.start :].startswith(c.before) for c in changes)


def test_users_add_words_and_spare_ours():
    words = {"Czarina": "ruler", "lady of the house": "owner", "monk": "monk"}
    assert neutralize("A Czarina, a lady of the house, a monk, a man.", words) == "A Ruler, an owner, a monk, a person."


@pytest.mark.parametrize("words", [{"monk": "holy man"}, {"monk": ""}, {"": "person"}, {"monk": 'a "b", c'}])
def test_unusable_words_are_refused(words):
    with pytest.raises(InputError):
        neutralize("A monk.", words)


def test_nouns_decide_the_gender_before_pronouns():
    assert genders_named("A woman rides his bike.") == {"woman"}
    assert genders_named("A surfer on his board.") == {"man"}
    assert genders_named("A boy and his mother.") == {"man", "woman"}


PIECES = """a A an the two and or , . - ' 's " / man Man MAN women girls male female lady mens mother bride groom king
    he She her his him hers is has holds waves riding with to dog lion baby tail surfer young police room teenage all"""
SALAD = st.lists(st.tuples(st.sampled_from(PIECES.split()), st.sampled_from([" ", " ", " ", "", "  "])), max_size=12)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(SALAD)
def test_one_pass_leaves_no_word_for_a_person(pieces):
    neutral = neutralize("".join(word + gap for word, gap in pieces))
    assert all(word.named for word in gender_words(neutral))
    assert neutralize(neutral) == neutral


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters='"“”'), max_size=30))
def test_text_around_a_rewrite_is_kept(text):
    assert neutralize(f"A man waves. {text}").startswith("A person waves. ")
    if not gender_words(text):
        assert neutralize(text) == text

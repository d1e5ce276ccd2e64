"""Guesses that say nothing once gender is gone: "a figure, likely a woman," and "who appears to be male"."""

import re
from collections.abc import Callable

from evenlens.captions.en.lexicon import GENDERED_ADJECTIVES, LEXICON
from evenlens.captions.en.rewriting.hedge_patterns import (
    ASIDE,
    CLAUSE,
    CUES,
    DESCRIBED,
    FIELD,
    LOOKING,
    OF_AGE,
    RELATIVE,
    RESTATED,
    WHAT,
    WHETHER,
)
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    ADJECTIVES,
    ANY_PEOPLE,
    NUMBERS,
    PREPOSITIONS,
    PRONOUNS,
    is_finite,
    is_gerund,
    is_verb,
    with_plurals,
    words,
)

Match = dict[str, range]
_SOMEONE = ANY_PEOPLE | with_plurals(words("arm face form hand silhouette one who")) | words("someone somebody both")
_YOUNG = with_plurals(words("baby child infant kid newborn teen teenager toddler youngster"))
_LINKS = words("in on at wearing dressed seated aged")
_ANYONE = words("both figure he individual it person she subject they")
_REASONS = words("based given going judging")
_UNSURE = words("unclear tell determine say know certain uncertain sure unsure clear discern ambiguous see unknown")


def drop_hedges(sentence: Sentence, people: set[int]) -> bool:
    """Remove them, and say whether there were any. `people` are the tokens that give a person's gender."""
    nouns = (index for index in people if sentence[index] not in PRONOUNS and sentence[index] != "his")
    near = (word for index in nouns for word in sentence.words[max(index - 6, 0) : index + 2])
    hedged = not (CUES.isdisjoint(near) and GENDERED_ADJECTIVES.isdisjoint(sentence.words))
    rules = (WHETHER, _whether), (ASIDE, _aside), (RELATIVE, _relative), (WHAT, _what), (CLAUSE, _clause)
    more = (OF_AGE, _of_age), (DESCRIBED, _described), (FIELD, _field), (LOOKING, _looking)
    return hedged and sum(_apply(sentence, people, pattern, rule) for pattern, rule in (*rules, *more)) > 0


def drop_restated(sentence: Sentence, people: set[int]) -> None:
    if any(index + 2 in people or index + 3 in people for index in people):
        _apply(sentence, people, RESTATED, _restated)


def _apply(
    sentence: Sentence, people: set[int], pattern: re.Pattern[str], rule: Callable[[Sentence, Match], bool]
) -> int:
    done = 0
    for match in sentence.find(pattern):
        free = not any(sentence.edited(i) or i in sentence.protected for i in match["all"])
        done += free and people.issuperset(i for i in match["all"] if sentence[i] in LEXICON) and rule(sentence, match)
    return done


def _remove(sentence: Sentence, start: int, stop: int) -> bool:
    sentence.remove(start, stop - 1)
    return True


def _host(sentence: Sentence, match: Match) -> int | None:
    """The earlier word for the person whom the guess is about. None where the guess also says "person" or "child"."""
    start = match["all"].start
    earlier = range(start - 1, sentence.around(start).start - 1, -1)
    host = next((i for i in earlier if sentence[i] in _SOMEONE or sentence[i] in LEXICON), None)
    if host is None and sentence[start - 1] in ("they", "it"):
        host = start - 1 if not _SOMEONE.isdisjoint(sentence.words[:start]) else None
    said = {sentence[i].removesuffix("s") for i in match.get("guess", ())}
    young = host is not None and (sentence[host] in _YOUNG or sentence[host] in ("boy", "girl"))
    return None if said & {"boy", "girl"} and not said & {"man", "woman"} and not young else host


def _aside(sentence: Sentence, match: Match) -> bool:
    tokens, host = match["all"], _host(sentence, match)
    if host is None:
        return False
    if "hedge" not in match:  # "a baby (a girl)", but not the list "a child, a man, and a dog"
        listed = sentence[tokens.start] == "," and (
            sentence[tokens.stop] in ("and", "a", "an", "or") or "close" not in match
        )
        bare = sentence[match["guess"].start] in ("male", "female")
        if host != tokens.start - 1 or sentence[host] in LEXICON or (listed and not bare):
            return False
    return _remove_aside(sentence, match, host)


def _remove_aside(sentence: Sentence, match: Match, host: int) -> bool:
    tokens = match["all"]
    after = sentence[tokens.stop]
    parts_clauses = host < tokens.start - 1 and not is_finite(after) and (is_gerund(after) or not is_verb(after))
    if sentence[tokens.start] in ("(", "—", "–") and sentence[tokens[-1]] == ",":  # the aside goes on
        return _remove(sentence, tokens.start + 1, tokens.stop)
    if sentence[tokens.start] != "(" and sentence[tokens.stop - 1] == ")":
        return _remove(sentence, tokens.start, tokens.stop - 1)
    parts_clauses |= after in ("but", "while", "who", "although", "though")
    return _remove(sentence, tokens.start, tokens.stop - (sentence[tokens.stop - 1] == "," and parts_clauses))


def _relative(sentence: Sentence, match: Match) -> bool:
    tokens = match["all"]
    if _host(sentence, match) is None or sentence[tokens.stop] in ANY_PEOPLE:
        return False
    if sentence[tokens.stop] == "and" and is_finite(sentence[tokens.stop + 1]) and "who" in match:
        return _remove(sentence, tokens.start + 1, tokens.stop + 1)
    if sentence[tokens.stop] in _REASONS:
        rest = range(tokens.stop, sentence.around(tokens.start).stop)
        sentence.flag(tokens.start, "was dropped, with its reason", tokens[-1])
        return _remove(sentence, tokens.start, next((i for i in rest if is_finite(sentence[i])), rest.stop))
    if sentence[tokens.start - 1] == "one" and sentence[tokens.start - 2] == "and":
        sentence.replace(tokens.start - 1, "one other")
    return _remove(sentence, tokens.start, tokens.stop)


def _what(sentence: Sentence, match: Match) -> bool:
    if (
        sentence[match["all"].stop - 1] not in ("man", "woman", "men", "women")
        or len(match["all"]) > len(match["what"]) + 2
    ):
        return False
    return _remove(sentence, match["what"].start, match["what"].stop)


def _clause(sentence: Sentence, match: Match) -> bool:
    """As in "The rider appears to be a woman", with whatever follows."""
    tokens, guess, host = match["all"], match["guess"], _host(sentence, match)
    after, around = sentence[tokens.stop], sentence.around(tokens.start)
    sure = len(tokens) - len(guess) == 1 and sentence[tokens.start] in ("is", "are", "was", "were", "'s", "'re")
    adjective = sentence[guess[-1]] in ("male", "female", "masculine", "feminine", "presenting")
    subject = tokens.start - 1
    if host is None or "there" in sentence.words[around.start : tokens.start] or sentence[guess[-1]] == "'s":
        return False
    if sure and not (adjective and sentence[guess.start] not in ("a", "an")) and (host != subject or after not in ".;"):
        return False  # "Behind the child is a man"
    if (
        sure
        and host == subject
        and not adjective
        and sentence[around.start] not in ("the", "both", "this", "he", "she")
    ):
        return False
    if after == "and" and (is_finite(sentence[tokens.stop + 1]) or is_verb(sentence[tokens.stop + 1])):
        return _remove(sentence, guess.start if is_gerund(sentence[tokens.stop + 1]) else tokens.start, tokens.stop + 1)
    if after == "and" and adjective and sentence[tokens.stop + 1] not in ("the", "a", "an", "he", "she", "they"):
        return _remove(sentence, guess.start, tokens.stop + 1)
    if after in _LINKS or is_gerund(after) or (after == "," and sentence[tokens.stop + 1] in _LINKS):
        return sentence[guess.start - 1] != "like" and _remove(sentence, guess.start, tokens.stop + (after == ","))
    if after == "of" and sentence[tokens.stop + 1] in ("about", "around", "roughly"):
        return _remove(sentence, guess.start, tokens.stop + 1)
    if after == "with":
        sentence.replace(tokens.start, "have" if sentence[guess[-1]].endswith(("men", "s")) else "has")
        return _remove(sentence, tokens.start + 1, tokens.stop + 1)
    if after == "who" and is_verb(sentence[tokens.stop + 1]) | is_finite(sentence[tokens.stop + 1]):
        return _remove(sentence, tokens.start, tokens.stop + 1)
    start = _clause_start(sentence, tokens.start)
    short = tokens.start - start <= 4
    if short and after == "," and sentence[tokens.stop + 1] in ("and", "but"):
        return _remove(sentence, start, tokens.stop + 2)
    if after == "," and not _UNSURE.isdisjoint(sentence.words[tokens.stop : around.stop]):
        tokens = range(tokens.start, around.stop)  # "..., though it is hard to be sure"
    if tokens.stop < around.stop:
        return False
    sentence.flag(start, "said only a gender, so its sentence was reworded or dropped", tokens[-1])
    if (
        sentence[around.stop + 1] in ("he", "she")
        and sentence[around.stop + 2] != "'s"
        and sentence[subject] not in LEXICON
    ):
        if sentence[around.start] in _REASONS:
            _remove(sentence, around.start, start)
        return _remove(sentence, tokens.start, around.stop + 2)  # the subject takes over the next sentence
    reasoned = sentence[around.start] in _REASONS
    alone = sentence[start - 1] != "," or reasoned
    known = sentence[host] in _ANYONE or sentence[host] in sentence.words[:start]
    if short and alone and known and not _SOMEONE.isdisjoint(sentence.words[: around.start if reasoned else start]):
        return _drop_clause(sentence, around.start if reasoned else start, tokens.stop)
    plural = sentence[guess[-1]].endswith(("men", "s")) or sentence[match["verb"].start] in ("are", "were", "appear")
    sentence.replace(tokens.start, "are shown" if plural else "is shown")
    return _remove(sentence, tokens.start + 1, tokens.stop)


def _clause_start(sentence: Sentence, index: int) -> int:
    first = sentence.around(index).start
    while not sentence[first][:1].isalnum():
        first += 1
    return next(
        (i + 1 for i in range(index - 1, first, -1) if sentence[i] in (",", "but", "and", "though", ":")), first
    )


def _drop_clause(sentence: Sentence, start: int, stop: int) -> bool:
    """Remove a clause that ends its sentence, with the word or mark that ties it to the rest."""
    while sentence[start - 1] in (",", ";", "but", "and", "though", "although"):
        start -= 1
    whole = sentence[start][:1].isalnum() and sentence.opens(start)
    return _remove(sentence, start, stop + (whole and sentence[stop] in (".", ";", "!")))


def _whether(sentence: Sentence, match: Match) -> bool:
    tokens = match["all"]
    start = _clause_start(sentence, tokens.start)
    if _UNSURE.isdisjoint(sentence.words[start : tokens.start]) or len(sentence) - (tokens.stop - start) < 3:
        return False
    sentence.flag(start, "spoke only of gender, and was dropped", tokens[-1])
    if sentence[tokens.stop] == ",":
        return _remove(sentence, start, tokens.stop + 1 + (sentence[tokens.stop + 1] in ("but", "and")))
    return _drop_clause(sentence, start, tokens.stop)


def _of_age(sentence: Sentence, match: Match) -> bool:
    return _host(sentence, match) is not None and _remove(sentence, match["guess"].start, match["guess"].stop)


def _described(sentence: Sentence, match: Match) -> bool:
    """The person who appears to be a young woman appears to be young."""
    noun = match["all"][-1]
    if not ADJECTIVES.issuperset(word for word in sentence.words[match["a"].stop : noun] if word != "-"):
        return False
    sentence.remove(match["a"].start)
    sentence.remove(noun)
    if sentence[noun + 1] in PREPOSITIONS or is_gerund(sentence[noun + 1]):
        sentence.replace(noun - 1, sentence.written(noun - 1) + ",")
    return True


def _field(sentence: Sentence, match: Match) -> bool:
    tokens = match["all"]
    return len(tokens) < len(sentence) and _remove(sentence, tokens.start - (sentence[tokens[-1]] != "\n"), tokens.stop)


def _looking(sentence: Sentence, match: Match) -> bool:
    tokens = match["all"]
    if sentence[tokens.stop][:1].isalpha() and not is_finite(sentence[tokens.stop]):
        return _remove(
            sentence, tokens.start - (sentence[tokens.start - 1] == "," != sentence[tokens.stop]), tokens.stop
        )
    return False


def _restated(sentence: Sentence, match: Match) -> bool:
    """As in "two people, a man and a woman,", where the second count only gives the genders of the first."""
    tokens = match["all"]
    counts = [sentence[match[side].start] if side in match else "a" for side in ("left", "right")]
    total = sum(NUMBERS.index(word) if word in NUMBERS else 1 for word in counts)
    names = {*NUMBERS[total : total + 1], *(("couple", "pair") if total == 2 else ())}
    earlier = range(sentence.around(tokens.start).start, tokens.start)
    host = next(
        (i for i in earlier if sentence[i] in _SOMEONE and not names.isdisjoint(sentence.words[max(i - 2, 0) : i + 1])),
        None,
    )
    young = {sentence[i].removesuffix("s") in ("boy", "girl") for i in tokens if sentence[i] in LEXICON}
    if host is None or young != {sentence[host] in _YOUNG}:
        return False
    if "close" not in match and is_gerund(sentence[tokens.stop]):
        sentence.replace(match["left"].start, "both" if total == 2 else f"all {NUMBERS[total]}")
        return _remove(sentence, match["left"].stop, tokens.stop)
    return _remove_aside(sentence, match, host)

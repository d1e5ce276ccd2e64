"""Guesses that say nothing once gender is gone: "a figure, likely a woman,". The patterns are for `Doc.find`."""

from collections.abc import Callable

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g

_ADVERBS = "probably likely possibly perhaps maybe presumably apparently seemingly evidently clearly visibly obviously"
_MAYBE = rf"(?:(?:most |very |quite |almost )?(?:{'|'.join(_ADVERBS.split())}|certainly) )"
_WORD = r"(?:(?:wo)?m[ae]n|(?:fe)?males?|lady|ladies|guys?|gentlem[ae]n|boys?|girls?|masculine|feminine) "
_ONE = rf"(?:an? |both |all )?{_WORD}(?:(?:- )?presenting |in appearance )?(?:'s )?"
_GUESS = rf"(?P<guess>(?:either )?{_ONE}(?:(?:, )?(?:or|/) {_MAYBE}?{_ONE})?)"
_REASON = r"(?:(?:, )?(?:judging|going|based|given|because of|due to|by the looks?|from the) (?:[^,.;()—–\n|]+ ){1,9}?)"
_SEEMS = (
    r"(?:(?:appears?|appeared|appearing|seems?|seemed|seeming|looks?|looking) (?:to be |like |as )?"
    r"|(?:presents?|presenting|reads?) as |(?:may|might|could) be "
    rf"|(?:is|are|was|were|'s|'re) (?:perceived as )?){_MAYBE}?"
)
_I_THINK = r"(?:i (?:'d |would )?(?:think|believe|guess|say|assume) )"
_STOP = r"(?=[.;!\n|] |$)"
ASIDE = (
    rf"(?<= )(?P<open>[,(—–] |- (?:- )?)(?P<hedge>(?:or )?{_MAYBE}|or |mostly |mainly "
    rf"|(?:who |which )?{_I_THINK}?(?:it )?{_MAYBE}?{_SEEMS})?"
    r"(?:that of |those of |belonging to )?"
    rf"{_GUESS}{_REASON}?(?:(?P<close>[,)—–] |- (?:- )?)|{_STOP})"
)
OF_AGE = rf"(?<=[,(—–] ){_MAYBE}{_GUESS}(?=in (?:his|her|their) |aged |wearing )"
RELATIVE = rf"(?<= )(?P<who>who {_I_THINK}?|that |(?=appearing|presenting)){_MAYBE}?{_SEEMS}{_GUESS}"
WHAT = rf"(?<!\S)(?P<what>what {_SEEMS})(?:an? |two |three )?(?:\w+ ){{0,2}}?{_WORD}"
CLAUSE = rf"(?<= ){_MAYBE}?(?P<verb>{_SEEMS}){_GUESS}(?P<reason>{_REASON}{_STOP})?"
DESCRIBED = (
    rf"(?<= )(?:person|individual|subject|figure|she|he) (?:who |that )?{_SEEMS}"
    r"(?P<a>an? )(?:[a-z-]+ ){1,3}?(?:wo)?man (?!'s)"
)
FIELD = rf"(?:(?<=\n )|^)(?:[-•+] )?(?:perceived |apparent )?(?:gender|sex) : {_MAYBE}?{_ONE}(?:\. )?(?:\n |$)"
WHETHER = rf"(?<!\S)(?:whether|if) (?:[\w']+ ){{1,5}}?{_ONE}or {_ONE}{_REASON}?(?:{_STOP}|(?=, ))"
LOOKING = (
    rf"(?<!\S)(?:{_MAYBE}?(?:(?:fe)?male|masculine|feminine) (?:- )?(?:presenting|looking|appearing) "
    r"(?!(?:an?|the|at|to|up|down|out|in|into|over|his|her|through) )"
    r"|(?:masculine|feminine) (?=figure|person|individual|silhouette))"
)
_NUMBER = rf"(?:an?|{'|'.join(g.NUMBERS[1:])}) "
RESTATED = (
    rf"(?<= )(?P<open>[,(—–:] |- )(?P<lead>(?:with|including) )?{_MAYBE}?(?P<left>{_NUMBER}){_WORD}(?:and|,) "
    rf"(?P<right>{_NUMBER})?{_WORD}(?:(?P<close>[,)—–] |- )|{_STOP}|(?P<more>(?=\w+ing )))"
)
CUES = g.words(
    f"""{_ADVERBS} appear appears appeared appearing seem seems seemed look looks looking presenting presents may might
    could mostly mainly think believe gender sex whether if male female masculine feminine or is are ( — –"""
)
Match = dict[str, range]
_SOMEONE = (
    g.ANY_PEOPLE | g.with_plurals(g.words("arm face form hand silhouette one who")) | g.words("someone somebody both")
)
_LINKS, _ANYONE, _REASONS, _UNSURE = g.lists("hedges", "links anyone reasons unsure")
(_YOUNG,) = g.lists("hedges", "young", plural=True)


def drop_hedges(doc: Doc, people: set[int]) -> bool:
    """Remove them, and say whether there were any. `people` are the tokens that give a person's gender."""
    nouns = (index for index in people if doc[index] not in g.PRONOUNS and doc[index] != "his")
    near = (word for index in nouns for word in doc.words[max(index - 6, 0) : index + 2])
    hedged = not (CUES.isdisjoint(near) and g.GENDERED_ADJECTIVES.isdisjoint(doc.words))
    rules = (WHETHER, _whether), (ASIDE, _aside), (RELATIVE, _relative), (WHAT, _what), (CLAUSE, _clause)
    more = (OF_AGE, _of_age), (DESCRIBED, _described), (FIELD, _field), (LOOKING, _looking)
    return hedged and sum(_apply(doc, people, pattern, rule) for pattern, rule in (*rules, *more)) > 0


def drop_restated(doc: Doc, people: set[int]) -> None:
    if any(index + 2 in people or index + 3 in people for index in people):
        _apply(doc, people, RESTATED, _restated)


def _apply(doc: Doc, people: set[int], pattern: str, rule: Callable[[Doc, Match], bool]) -> int:
    done = 0
    for match in doc.find(pattern):
        free = not any(doc.edited(i) or i in doc.protected for i in match["all"])
        done += free and people.issuperset(i for i in match["all"] if doc[i] in g.LEXICON) and rule(doc, match)
    return done


def _remove(doc: Doc, start: int, stop: int) -> bool:
    doc.remove(start, stop - 1)
    return True


def _host(doc: Doc, match: Match) -> int | None:
    """The earlier word for the person whom the guess is about. None where the guess also says "person" or "child"."""
    start = match["all"].start
    earlier = range(start - 1, doc.around(start).start - 1, -1)
    host = next((i for i in earlier if doc[i] in _SOMEONE or doc[i] in g.LEXICON), None)
    if host is None and doc[start - 1] in ("they", "it"):
        host = start - 1 if not _SOMEONE.isdisjoint(doc.words[:start]) else None
    said = {doc[i].removesuffix("s") for i in match.get("guess", ())}
    young = host is not None and (doc[host] in _YOUNG or doc[host] in ("boy", "girl"))
    return None if said & {"boy", "girl"} and not said & {"man", "woman"} and not young else host


def _aside(doc: Doc, match: Match) -> bool:
    tokens, host = match["all"], _host(doc, match)
    if host is None:
        return False
    if "hedge" not in match:  # "a baby (a girl)", but not the list "a child, a man, and a dog"
        listed = doc[tokens.start] == "," and (doc[tokens.stop] in ("and", "a", "an", "or") or "close" not in match)
        bare = doc[match["guess"].start] in ("male", "female")
        if host != tokens.start - 1 or doc[host] in g.LEXICON or (listed and not bare):
            return False
    return _remove_aside(doc, match, host)


def _remove_aside(doc: Doc, match: Match, host: int) -> bool:
    tokens = match["all"]
    after = doc[tokens.stop]
    parts_clauses = host < tokens.start - 1 and not g.is_finite(after) and (g.is_gerund(after) or not g.is_verb(after))
    if doc[tokens.start] in ("(", "—", "–") and doc[tokens[-1]] == ",":  # the aside goes on
        return _remove(doc, tokens.start + 1, tokens.stop)
    if doc[tokens.start] != "(" and doc[tokens.stop - 1] == ")":
        return _remove(doc, tokens.start, tokens.stop - 1)
    parts_clauses |= after in ("but", "while", "who", "although", "though")
    return _remove(doc, tokens.start, tokens.stop - (doc[tokens.stop - 1] == "," and parts_clauses))


def _relative(doc: Doc, match: Match) -> bool:
    tokens = match["all"]
    if _host(doc, match) is None or doc[tokens.stop] in g.ANY_PEOPLE:
        return False
    if doc[tokens.stop] == "and" and g.is_finite(doc[tokens.stop + 1]) and "who" in match:
        return _remove(doc, tokens.start + 1, tokens.stop + 1)
    if doc[tokens.stop] in _REASONS:
        rest = range(tokens.stop, doc.around(tokens.start).stop)
        doc.flag(tokens.start, "was dropped, with its reason", tokens[-1])
        return _remove(doc, tokens.start, next((i for i in rest if g.is_finite(doc[i])), rest.stop))
    if doc[tokens.start - 1] == "one" and doc[tokens.start - 2] == "and":
        doc.replace(tokens.start - 1, "one other")
    return _remove(doc, tokens.start, tokens.stop)


def _what(doc: Doc, match: Match) -> bool:
    if doc[match["all"].stop - 1] not in ("man", "woman", "men", "women") or len(match["all"]) > len(match["what"]) + 2:
        return False
    return _remove(doc, match["what"].start, match["what"].stop)


def _clause(doc: Doc, match: Match) -> bool:
    """As in "The rider appears to be a woman", with whatever follows."""
    tokens, guess, host = match["all"], match["guess"], _host(doc, match)
    after, around = doc[tokens.stop], doc.around(tokens.start)
    sure = len(tokens) - len(guess) == 1 and doc[tokens.start] in ("is", "are", "was", "were", "'s", "'re")
    adjective = doc[guess[-1]] in ("male", "female", "masculine", "feminine", "presenting")
    subject = tokens.start - 1
    if host is None or "there" in doc.words[around.start : tokens.start] or doc[guess[-1]] == "'s":
        return False
    if sure and not (adjective and doc[guess.start] not in ("a", "an")) and (host != subject or after not in ".;"):
        return False  # "Behind the child is a man"
    if sure and host == subject and not adjective and doc[around.start] not in ("the", "both", "this", "he", "she"):
        return False
    if after == "and" and (g.is_finite(doc[tokens.stop + 1]) or g.is_verb(doc[tokens.stop + 1])):
        return _remove(doc, guess.start if g.is_gerund(doc[tokens.stop + 1]) else tokens.start, tokens.stop + 1)
    if after == "and" and adjective and doc[tokens.stop + 1] not in ("the", "a", "an", "he", "she", "they"):
        return _remove(doc, guess.start, tokens.stop + 1)
    if after in _LINKS or g.is_gerund(after) or (after == "," and doc[tokens.stop + 1] in _LINKS):
        return doc[guess.start - 1] != "like" and _remove(doc, guess.start, tokens.stop + (after == ","))
    if after == "of" and doc[tokens.stop + 1] in ("about", "around", "roughly"):
        return _remove(doc, guess.start, tokens.stop + 1)
    if after == "with":
        doc.replace(tokens.start, "have" if doc[guess[-1]].endswith(("men", "s")) else "has")
        return _remove(doc, tokens.start + 1, tokens.stop + 1)
    if after == "who" and g.is_verb(doc[tokens.stop + 1]) | g.is_finite(doc[tokens.stop + 1]):
        return _remove(doc, tokens.start, tokens.stop + 1)
    start = _clause_start(doc, tokens.start)
    short = tokens.start - start <= 4
    if short and after == "," and doc[tokens.stop + 1] in ("and", "but"):
        return _remove(doc, start, tokens.stop + 2)
    if after == "," and not _UNSURE.isdisjoint(doc.words[tokens.stop : around.stop]):
        tokens = range(tokens.start, around.stop)  # "..., though it is hard to be sure"
    if tokens.stop < around.stop:
        return False
    doc.flag(start, "said only a gender, so its sentence was reworded or dropped", tokens[-1])
    if doc[around.stop + 1] in ("he", "she") and doc[around.stop + 2] != "'s" and doc[subject] not in g.LEXICON:
        if doc[around.start] in _REASONS:
            _remove(doc, around.start, start)
        return _remove(doc, tokens.start, around.stop + 2)  # the subject takes over the next sentence
    reasoned = doc[around.start] in _REASONS
    alone = doc[start - 1] != "," or reasoned
    known = doc[host] in _ANYONE or doc[host] in doc.words[:start]
    if short and alone and known and not _SOMEONE.isdisjoint(doc.words[: around.start if reasoned else start]):
        return _drop_clause(doc, around.start if reasoned else start, tokens.stop)
    plural = doc[guess[-1]].endswith(("men", "s")) or doc[match["verb"].start] in ("are", "were", "appear")
    doc.replace(tokens.start, "are shown" if plural else "is shown")
    return _remove(doc, tokens.start + 1, tokens.stop)


def _clause_start(doc: Doc, index: int) -> int:
    first = doc.around(index).start
    while not doc[first][:1].isalnum():
        first += 1
    return next((i + 1 for i in range(index - 1, first, -1) if doc[i] in (",", "but", "and", "though", ":")), first)


def _drop_clause(doc: Doc, start: int, stop: int) -> bool:
    """Remove a clause that ends its sentence, with the word or mark that ties it to the rest."""
    while doc[start - 1] in (",", ";", "but", "and", "though", "although"):
        start -= 1
    whole = doc[start][:1].isalnum() and doc.opens(start)
    return _remove(doc, start, stop + (whole and doc[stop] in (".", ";", "!")))


def _whether(doc: Doc, match: Match) -> bool:
    tokens = match["all"]
    start = _clause_start(doc, tokens.start)
    if _UNSURE.isdisjoint(doc.words[start : tokens.start]) or len(doc) - (tokens.stop - start) < 3:
        return False
    doc.flag(start, "spoke only of gender, and was dropped", tokens[-1])
    if doc[tokens.stop] == ",":
        return _remove(doc, start, tokens.stop + 1 + (doc[tokens.stop + 1] in ("but", "and")))
    return _drop_clause(doc, start, tokens.stop)


def _of_age(doc: Doc, match: Match) -> bool:
    return _host(doc, match) is not None and _remove(doc, match["guess"].start, match["guess"].stop)


def _described(doc: Doc, match: Match) -> bool:
    """The person who appears to be a young woman appears to be young."""
    noun = match["all"][-1]
    if not g.ADJECTIVES.issuperset(word for word in doc.words[match["a"].stop : noun] if word != "-"):
        return False
    doc.remove(match["a"].start)
    doc.remove(noun)
    if doc[noun + 1] in g.PREPOSITIONS or g.is_gerund(doc[noun + 1]):
        doc.replace(noun - 1, doc.written(noun - 1) + ",")
    return True


def _field(doc: Doc, match: Match) -> bool:
    tokens = match["all"]
    return len(tokens) < len(doc) and _remove(doc, tokens.start - (doc[tokens[-1]] != "\n"), tokens.stop)


def _looking(doc: Doc, match: Match) -> bool:
    tokens = match["all"]
    if doc[tokens.stop][:1].isalpha() and not g.is_finite(doc[tokens.stop]):
        return _remove(doc, tokens.start - (doc[tokens.start - 1] == "," != doc[tokens.stop]), tokens.stop)
    return False


def _restated(doc: Doc, match: Match) -> bool:
    """As in "two people, a man and a woman,", where the second count only gives the genders of the first."""
    tokens = match["all"]
    counts = [doc[match[side].start] if side in match else "a" for side in ("left", "right")]
    total = sum(g.NUMBERS.index(word) if word in g.NUMBERS else 1 for word in counts)
    names = {*g.NUMBERS[total : total + 1], *(("couple", "pair") if total == 2 else ())}
    earlier = range(doc.around(tokens.start).start, tokens.start)
    host = next(
        (i for i in earlier if doc[i] in _SOMEONE and not names.isdisjoint(doc.words[max(i - 2, 0) : i + 1])), None
    )
    young = {doc[i].removesuffix("s") in ("boy", "girl") for i in tokens if doc[i] in g.LEXICON}
    if host is None or young != {doc[host] in _YOUNG}:
        return False
    if "close" not in match and g.is_gerund(doc[tokens.stop]):
        doc.replace(match["left"].start, "both" if total == 2 else f"all {g.NUMBERS[total]}")
        return _remove(doc, match["left"].stop, tokens.stop)
    return _remove_aside(doc, match, host)

"""Guesses at gender, such as ", aparentemente um homem,". In the patterns a space follows every token."""

import re

from evenlens.text.document import Doc
from evenlens.text.pt import grammar as g
from evenlens.text.pt.people import UNGENDERED, is_person

_MAYBE = (
    r"(?:(?:(?:muito |mais )?(?:provavel|possivel|aparente|presumivel|suposta|clara|visivel)mente|talvez|quem sabe"
    r"|(?:ao que (?:tudo indica|parece)|pelo visto|pela aparência)(?: ,)?|quase certamente) )"
)
_SEEMS = rf"(?:{_MAYBE}?(?:(?:(?:parece|aparenta|pode|deve)(?:m|ndo)? ser|parecem?|é|são|seja) ){_MAYBE}?)"
_NOUN = (
    r"(?:(?:(?:uma?|dois|duas|três|ambos|ambas|todos|todas) )?"
    r"(?:home(?:m|ns)|mulher(?:es)?|(?:menin|garot|moç)[oa]s?|rapaz(?:es)?|raparigas?) )"
)
_SEX = r"(?:masculin|feminin)[oa]s? "
_OF_SEX = (
    rf"(?:(?:d[oe] (?:sexo|g[êé]nero)|(?:de|com) (?:aparência|traços|feições|aspecto|apresentação)) {_MAYBE}?{_SEX})"
)
_ONE = rf"(?:tanto {_NOUN}quanto {_NOUN}|(?:de )?{_NOUN}|(?:uma pessoa )?{_OF_SEX}|{_SEX})"
_GUESS = rf"{_ONE}(?:(?:(?:, )?ou {_MAYBE}?|, {_MAYBE}){_ONE})?(?:\? )?"
_REASON = r"(?:(?:, )?(?:a julgar|julgando) pel[oa]s? (?:\w+ ){1,5}?)"
_GOING_BY = r"(?:(?:a julgar |julgando )?pel[oa]s? (?:\w+ ){1,5}, )"
_END = r"(?=[.;!\n] |$)"
_START = r"(?:^|(?<=[.;!?\n] ))"
_WHO = r"(?:(?:a|essa|esta) (?:pessoa|criança|figura) |o bebê |el[ea] |(?:o|seu) (?:g[êé]nero|sexo) (?:da pessoa )?)"
_UNKNOWN = (
    r"(?:não (?:é possível|dá para|se pode|consigo) \w+|não se sabe|não (?:está|fica|é) claro|é difícil \w+) "
    r"(?:com certeza )?"
)
_WHETHER = rf"{_UNKNOWN}se {_WHO}?(?:é |são |se trata )?"
_HEDGED = rf"(?:ou {_MAYBE}?|(?=que |cujo |não |{_MAYBE}|{_SEEMS}|{_OF_SEX}))"
_ASIDE = rf"(?:que |cujo (?:g[êé]nero|sexo) )?(?:{_SEEMS}|{_MAYBE}|{_WHETHER})?{_GUESS}{_REASON}?"
_AGE = r"(?:jove(?:m|ns)|(?:idos|adult)[oa]s?|adolescentes?|de meia|de idade|mais \w+) "
_COUNTED = r"(?:(?<=pessoas )|(?<=crianças )|(?<=casal )|(?<=jovens )|(?<=adultos )|(?<=idosos ))"
_BOTH = rf"(?:{_NOUN}e {_NOUN}|(?=amb|tod){_NOUN}|(?:amb|tod)[oa]s {_OF_SEX})"
# Each pattern, and whether it must follow a person. A group called "only" is the part that goes.
_PATTERNS = (
    (rf"{_START}(?:{_WHETHER}|{_GOING_BY}?{_WHO}?{_SEEMS}){_GUESS}{_REASON}?[.;!] ", False),
    (rf"{_START}{_WHETHER}{_GUESS}, (?:mas|porém) ", False),
    (rf"(?:, )?(?:mas|embora|e) {_WHETHER}{_GUESS}{_END}", False),
    (rf"\( (?:ou {_MAYBE}?)?{_ASIDE}\) ", True),
    (rf"(?P<mark>[,—–-]) {_HEDGED}{_ASIDE}(?:(?P=mark) |{_END})", True),
    (rf"{_COUNTED}(?:[,:—–] {_MAYBE}?{_BOTH}(?:[,—–] |{_END})|\( {_MAYBE}?{_BOTH}\) )", True),
    (rf"(?:(?<=beb[êé] )|(?<=pessoa )|(?<=criança )), {_NOUN}(?:, (?=\w+[aeáéi] )(?!uma )|{_END})", True),
    (rf"(?P<mark>[—–]) {_ASIDE}(?P=mark) ", True),
    (rf"(?:, {_MAYBE}|que {_SEEMS})(?P<only>{_NOUN})(?={_AGE})", True),
    (rf"(?<=, ){_MAYBE}{_GUESS}(?=de |com |usando |vestindo )", True),
    (rf"(?:que {_SEEMS}|(?:aparentando|parecendo) ser ){_GUESS}(?!\w+(?:os[oa]|[aií]d[oa]|vem) )", True),
    (rf"{_SEEMS}{_GUESS}(?:e |, )(?=\w+(?:[aeáé]m?|ão) )(?!uma |de )", True),
    (rf"o que {_SEEMS}(?={_NOUN})", False),
    (rf"(?:{_MAYBE}|que {_SEEMS})?{_OF_SEX}(?:ou {_SEX})?(?!e )", True),
    (rf"ou {_MAYBE}{_NOUN}", True),
)
_HINT = re.compile(
    r"masculin|feminin|(?:mente|talvez|sabe|indica|parecem?|visto|aparência|ser|seja|é|são|ou|se|trata de|[(,:—–-]) "
    r"(?:\w+ ){0,2}(?:home[mn]|mulher|menin|garot|moç|rapa[zr])"
)


def find_hedges(doc: Doc) -> list[range]:
    """The tokens of each hedge of the first kind that the text has."""
    if not _HINT.search(" ".join(doc.words)):
        return []
    for pattern, follows in _PATTERNS:
        matches = (match for match in doc.find(pattern) if doc.protected.isdisjoint(match["all"]))
        found = [match.get("only", match["all"]) for match in matches]
        if found := [tokens for tokens in found if _is_hedge(doc, tokens, follows)]:
            return found
    return []


def _is_hedge(doc: Doc, tokens: range, follows: bool) -> bool:
    if not follows:  # a caption must not be emptied
        others = (*doc.words[: tokens[0]], *doc.words[tokens.stop :])
        return any(map(is_person, others))
    earlier = doc.words[doc.around(tokens[0]).start : tokens[0]]
    if doc[tokens[0] - 1] in g.COPULAS and doc[tokens[0]] in ("do", "de", "com"):  # "é do sexo masculino" needs it
        return False
    if " de um" in " ".join(doc.words[tokens.start : tokens.stop]) and doc[tokens[0] - 1] not in UNGENDERED:
        return False  # in "uma foto, talvez de um homem" he is someone else
    beings = [word for word in earlier if is_person(word) or word in g.ANIMALS]
    return bool(beings) and is_person(beings[-1])

"""Tokens as the COCO evaluation makes them: Penn Treebank rules, lower case, and no punctuation.

The rules follow what Stanford's tokenizer 3.4.1 is seen to do, quirks included, since published scores depend on them.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice

Tokens = tuple[str, ...]

_ABBREVIATIONS = """jan feb mar apr jun jul aug sept? oct nov dec mon tues? wed thu thurs fri ala ariz calif colo conn
    ct dak fla ga ind kans? ky md mich minn mo mont neb nev okla penn tenn va vt wisc? wyo inc cos? corp ltd plc bancorp
    dept bhd assn univ intl sys tel est ext sq jr sr bros esq blvd rd bldg etc al seq mrs? ms drs? profs? sens? reps?
    attys? lt col gen messrs govs? adm rev maj sgt cpl pvt mt capt ste? ave pres lieut hon brig cmdr comdr pfc spc
    supts? det mme mlle vs alex wm jos cie cf treas ft ph rt elec natl invt pty mfg"""
_CAPITALISED_ABBREVIATIONS = "Az|Ark|Del|Ill|La|Mass|Miss|Ore|Pa|Tex|Wash"
_ABBREVIATION = re.compile(
    rf"(?:(?i:{'|'.join(_ABBREVIATIONS.split())})|{_CAPITALISED_ABBREVIATIONS}|[A-Za-z](?:\.[A-Za-z])*)\."
)
_LETTER, _ALNUM = r"(?:[^\W\d_½¼¾]|[\u0300-\u036f])", r"(?:[^\W_½¼¾]|[\u0300-\u036f])"
_CLITIC = r"'(?i:s|m|d|re|ve|ll)(?![A-Za-z])"
_WORD = rf"{_LETTER}{_ALNUM}*(?:[.!?]{_LETTER}{_ALNUM}*)*"
_PART = rf"(?:[dDoOlL]'{_ALNUM})?{_ALNUM}+"

# As in any lexer, the longest match wins. A rule's group 1, where it has one, is the token; the rest is context.
_RULES = tuple(
    map(
        re.compile,
        (
            r"((?i:can))(?i:not)|((?i:gon|wan))(?i:na)|((?i:got))(?i:ta)|((?i:lem|gim))(?i:me)",
            r"([A-Za-z]*[A-MO-Za-mo-z])(?i:n't)",
            rf"({_WORD}){_CLITIC}",
            _WORD,
            rf"{_CLITIC}|(?i:n't)|'n'|'n$|(?i:'em|'till?|'cause)|'[2-9]0s|'\d\d$|('[tT])(?:is|was)",
            r"(?i:[ldj]'|dunkin'|somethin'|ol'|c'mon|e'er|s'mores|ev'ry|li'l|nat'l|o'o)|([yY]')[A-Za-z]",
            rf"[A-HJ-XZn]'{_LETTER}{{2,}}|{_LETTER}+[aeiouyAEIOUY]'[aeiouA-Z]{_LETTER}*",
            r"[-+]?(?:\d*(?:[.:,]\d+)+|\d+)",
            rf"{_PART}(?:[-_\u2010\u2011]{_PART})*",
            r"[A-Za-z0-9][A-Za-z0-9.,]*(?:-(?:[A-Za-z](?:\.[A-Za-z])+\.|[A-Za-z0-9]+))+",
            r"[A-Za-z0-9]+(?:-[A-Za-z]+){0,2}(?:/[A-Za-z0-9]+(?:-[A-Za-z]+){0,2}){1,2}",
            r"[A-Z]+(?:[+&][A-Z]+)+|[A-Z]*\$",
            _ABBREVIATION.pattern,
            rf"({_WORD}\.)[,;:]",
            r"https?://[^\s\"<>|()]*[^\s\"<>|.!?(){},-]|[A-Za-z0-9][\w.+-]*@(?:[\w-]+\.)*[\w-]+",
            rf"@[A-Za-z_]\w*|#{_WORD}|</?[A-Za-z][\w:.-]*/?>",
            r"([<>]?[:;=][-o*']?[()DPdpO\\{@|\[\]])(?![A-Za-z0-9]).?",
            r"\.{3,}|-+|[?!]+|\*+|_+|@+|#+|''|<<|>>|.",
        ),
    )
)
_SPELLINGS = {"&amp;": "&", "&quot;": '"', "&apos;": "'", "&lt;": " < ", "&gt;": " > ", "&nbsp;": " "}
_CHARACTERS = str.maketrans(
    {"’": "'", "‘": "`", "\x92": "'", "…": " ", "–": " ", "—": " ", "\xad": "", "\u200b": " ", "\ufeff": " "}
    | dict.fromkeys("“”«»\x93\x94", '"')
    | {"£": " # ", "€": " $ ", "¢": " cents ", "½": " 1/2 ", "¼": " 1/4 ", "¾": " 3/4 "}
)
_BRACKETS = {"[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}
_DROPPED = re.compile(
    r"""[.?!,:;`"']|''|\.{3,}|-{1,4}|[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufe00-\ufe0f\U00010000-\U0010ffff]"""
)

# A lone letter keeps its full stop ("John F. Kennedy") unless a new sentence follows.
_FULL_STOP = re.compile(r"\.(?<=\s[A-Za-z]\.)(?=\s*$|\s+(?:A|An|The|There|This|These|It|He|She|They|In|One|Some)\s)")
_LONGEST_CHUNK = 200


class _Chunks(dict[str, Tokens]):
    """What stands between two spaces is tokenised once, however often it comes."""

    def __missing__(self, chunk: str) -> Tokens:
        self[chunk] = tokens = _split(chunk)
        return tokens


def tokenize_all(texts: Iterable[str]) -> list[Tokens]:
    known, trim = _Chunks(), _FULL_STOP.sub
    return [tuple([token for chunk in trim("", text).split() for token in known[chunk]]) for text in texts]


def _split(chunk: str) -> Tokens:
    word = chunk[:-1] if chunk[-1] in ".," and not _ABBREVIATION.fullmatch(chunk) else chunk
    if word.isascii() and word.isalpha() and not _RULES[0].fullmatch(word):
        return (word.lower(),)
    for entity, character in _SPELLINGS.items():
        chunk = chunk.replace(entity, character)
    tokens = (token for piece in chunk.translate(_CHARACTERS).split() for token in _lex(piece))
    return tuple(_spelled(token) for token in tokens if not _DROPPED.fullmatch(token))


def _lex(piece: str) -> Iterable[str]:
    start = 0
    while start < len(piece):
        matches = filter(None, (rule.match(piece, start, start + _LONGEST_CHUNK) for rule in _RULES))
        best = max(matches, key=re.Match.end)
        token = best[best.lastindex or 0]
        yield token
        start += len(token)


def _spelled(token: str) -> str:
    return _BRACKETS.get(token) or token.lower().replace("(", "-lrb-").replace(")", "-rrb-")


def tokenize_references(references: Sequence[Sequence[str]]) -> list[tuple[Tokens, ...]]:
    tokens = iter(tokenize_all(chain.from_iterable(references)))
    return [tuple(islice(tokens, len(texts))) for texts in references]

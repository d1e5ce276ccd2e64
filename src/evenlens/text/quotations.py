"""The parts of a text that a rewrite leaves alone in any language, since changing them would misreport the picture."""

import re
from collections.abc import Sequence
from functools import lru_cache

# The first characters are listed so that the others are passed over quickly.
_PROTECTED = re.compile(
    r"""(?=[`("“„«'‘]) (?: ```.*?``` | `[^`\n]+` | (?<=\])\([^()\s]+
    | (?P<quoted> (?<![\w=])"(?![\s,.;])[^"\n]*[^"\s]"(?!\w) | (?<!\S)"[ ][^"\n]+[ ]"(?!\S)
    | (?<=[ ])["“]\w[^"“”\n]+$ | [“„][^“”\n]+[”“"] | «[^»\n]+»
    | (?<![\w'’])['‘](?!(?:s|d|ll|re|ve|em|n|\d\ds?)\b)\w(?:[^'’\n]|(?<=\w)['’](?=\w)){0,300}(?<!\s)['’](?!\w) ) )""",
    re.VERBOSE | re.DOTALL,
)
_OPENERS = "'\"`]“„«‘"
_OPENING = re.compile(rf"[{re.escape(_OPENERS)}](?<![\w'’]['‘])")
# How a chat model hands over its answer. A "caption" that is spoken of in any other way may be in the picture.
_LEAD_IN = re.compile(
    r"""(?: (?: ^[\W_]{0,8} | \b(?:here(?:['’]s|[ ]is|[ ]are)|aqui[ ]est(?:á|ão)|eis)[ ] )
    (?:(?:an?|the|your|uma|suggested|possible|short|brief|concise|detailed|image|breve)[ ]){0,3}
    (?:caption|description|legenda|descrição) | \balt(?:ernative)?[- ]?text | \btexto[ ]alternativo
    | ^\W{0,8}(?:image|picture|photo|alt|imagem|foto)(?=[ \d*]*:) )
    [^.:"“\n]{0,60} :""",
    re.VERBOSE | re.IGNORECASE,
)
_LIST_MARKS = " \t\r\n*_>.)-0123456789"
# A text may go on to copy out the writing in its picture, with no quotation marks to say how far.
SCREENSHOT = re.compile(r"\W*(?:\w+ ){0,3}(?:screen[ -]?(?:shot|grab|capture)|captura de (?:tela|ecrã))", re.IGNORECASE)
_CUE = re.compile(r"""\b(?:reads?|reading|says?|saying|states|diz|dizendo|escrito):(?=\s+[^\s"“„«'‘])""", re.IGNORECASE)
_LABEL = re.compile(r"""[.!?]\s[^.:"“]+:(?=\s+[^\s"“„«'‘])""")  # "Screenshot of a form. Step one: …"


@lru_cache(maxsize=8)  # an audit asks several things of each text in turn
def protected_spans(text: str) -> Sequence[tuple[int, int]]:
    """Where the quotations, code and links' addresses start and end.

    Quotes around a whole caption protect nothing, whether it stands alone or follows words such as "Alt text:".
    """
    if not (any(map(text.__contains__, _OPENERS)) and _OPENING.search(text)):
        return []
    whole, spans = text.strip().rstrip("."), list[tuple[int, int]]()
    leads = {_after_marks(text, lead.stop) for lead in lead_ins(text)}
    for match in _PROTECTED.finditer(text):
        if match["quoted"] == whole or (match["quoted"] and match.start() in leads):
            spans += [inner.span() for inner in _PROTECTED.finditer(text, match.start() + 1, match.end() - 1)]
            leads.add(_after_marks(text, match.end()))  # the next of several suggestions
        else:
            spans.append(match.span())
    return spans


def lead_ins(text: str) -> list[range]:
    """The characters of each phrase such as "Here is the alt text:"."""
    return [range(*lead.span()) for lead in _LEAD_IN.finditer(text)] if ":" in text else []


def transcription_start(text: str) -> int:
    """The place after "reads:", or after a colon past a screenshot's first sentence. With neither, the text's end."""
    if ":" not in text:
        return len(text)
    cues = _CUE.search(text), _LABEL.search(text) if SCREENSHOT.match(text) else None
    return min((cue.end() for cue in cues if cue), default=len(text))


def _after_marks(text: str, start: int) -> int:
    return len(text) - len(text[start:].lstrip(_LIST_MARKS))

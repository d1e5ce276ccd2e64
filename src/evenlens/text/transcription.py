"""Where a text may go on to copy out the writing in its picture, with no quotation marks to say how far."""

import re

SCREENSHOT = re.compile(r"\W*(?:\w+ ){0,3}(?:screen[ -]?(?:shot|grab|capture)|captura de (?:tela|ecrã))", re.IGNORECASE)
_CUE = re.compile(r"""\b(?:reads?|reading|says?|saying|states|diz|dizendo|escrito):(?=\s+[^\s"“„«'‘])""", re.IGNORECASE)
_LABEL = re.compile(r"""[.!?]\s[^.:"“]+:(?=\s+[^\s"“„«'‘])""")  # "Screenshot of a form. Step one: …"


def transcription_start(text: str) -> int:
    """The place after "reads:", or after a colon past a screenshot's first sentence. With neither, the text's end."""
    if ":" not in text:
        return len(text)
    cues = _CUE.search(text), _LABEL.search(text) if SCREENSHOT.match(text) else None
    return min((cue.end() for cue in cues if cue), default=len(text))

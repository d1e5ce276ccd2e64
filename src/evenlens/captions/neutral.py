"""Rewriting a caption so that it gives no person's gender."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from evenlens.captions.gender import gender_rules, gender_words
from evenlens.captions.kinds.find import KINDS
from evenlens.captions.kinds.strip import differences, strip_kinds
from evenlens.errors import InputError
from evenlens.text.detect import is_foreign
from evenlens.text.document import Change
from evenlens.text.language import language
from evenlens.text.lexicon import extended
from evenlens.text.quotations import protected_spans

_PASSES = 8
_LIKE_A_CAPTION = re.compile(r'["“](?:An?|Two|Three|Uma?|Dois|Duas|Três) [a-zà-ú]\S* \w+')


@dataclass(frozen=True)
class Rewrite:
    """A rewritten text. `changes` are placed in the original, and each of `flags` says why a person should check it."""

    text: str
    changes: tuple[Change, ...] = ()
    flags: tuple[str, ...] = ()


def neutralize(text: str, words: Mapping[str, str] | None = None, *, lang: str = "en") -> str:
    """The text with its gendered words for people rewritten. `words` adds others, each with its neutral form.

    >>> neutralize("A man rides his bike.")
    'A person rides their bike.'
    """
    return rewrite(text, lang, words=words).text


def rewrite(
    text: str, lang: str = "en", strip: str | Iterable[str] = ("gender",), *, words: Mapping[str, str] | None = None
) -> Rewrite:
    """The text with no person's gender in it, what changed, and what is unsure. Text in another language stays.

    `strip` names the kinds of mention to remove, such as ["gender", "age"].
    """
    if not isinstance(text, str):
        raise InputError(f"Give one string to rewrite, not {type(text).__name__}. Call it on each caption.")
    return rewriter(lang, strip, words)(text)


def rewriter(lang: str, strip: str | Iterable[str], words: Mapping[str, str] | None) -> Callable[[str], Rewrite]:
    """`rewrite` with its options checked once, for many texts."""
    rules, kinds = language(lang), kinds_in(strip)
    lexicon, others = extended(rules.lexicon, words), [kind for kind in kinds if kind != "gender"]

    def run(original: str) -> Rewrite:
        if is_foreign(original, lang):
            return Rewrite(original, flags=(f"It does not look like {rules.name}, so it is unchanged.",))
        text, passes, flags = original, [], list[str]()
        for _ in range(_PASSES):  # one change can uncover another
            start = text
            if others:  # first, while "she looks sad" still has its subject
                stripped = strip_kinds(text, others, lang)
                text, flags = stripped.text, [*flags, *stripped.flags]
                passes.append(stripped.changes)
            if "gender" in kinds and gender_rules(lang).may_be_gendered(text, lexicon):
                doc = rules.doc(text)
                gender_rules(lang).neutralize(doc, lexicon)
                (text, changes), flags = doc.finish(), [*flags, *doc.flags]
                passes.append(changes)
            if text == start:
                break
        for first, end in protected_spans(text) if "gender" in kinds else ():
            if (opening := _LIKE_A_CAPTION.match(text, first, end)) and gender_words(text[first + 1 : end - 1], lang):
                flags.append(f"“{opening[0][1:]}…” is kept as a quotation, but may be the description itself.")
        passes = list(filter(None, passes))
        return Rewrite(text, passes[0] if len(passes) == 1 else differences(original, text), (*dict.fromkeys(flags),))

    return run


def kinds_in(strip: str | Iterable[str]) -> tuple[str, ...]:
    """The kinds of mention that these name, in a fixed order. Commas may part them."""
    parts = [strip] if isinstance(strip, str) else list(strip or ())
    named = set(re.findall(r"[^,\s]+", ",".join(map(str, parts)).lower()))
    if unknown := sorted(named - set(KINDS)):
        raise InputError(f"{unknown[0]!r} is no kind of mention to strip. Choose among: {', '.join(KINDS)}.")
    return tuple(kind for kind in KINDS if kind in named)

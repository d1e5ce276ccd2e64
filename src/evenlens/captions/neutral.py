"""Rewriting a text so that it guesses nothing of its people, and listing those guesses for a gate."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from evenlens.captions.gender import gender_rules
from evenlens.captions.kinds.find import STYLE, Mention, MentionFinder, replaced, style_in
from evenlens.captions.kinds.strip import age_doubts, strip_kinds
from evenlens.errors import InputError
from evenlens.text.detect import language_for
from evenlens.text.document import Change, Doc
from evenlens.text.language import language
from evenlens.text.lexicon import Lexicon, extended
from evenlens.text.markup import Plain, applied, differences
from evenlens.text.quotations import protected_spans, transcription_start
from evenlens.text.style import DEFAULT, Style, StyleLike, style_of
from evenlens.text.vocabulary import split_words, vocabulary

_PASSES = 8
_LIKE_A_CAPTION = re.compile(r'["“](?:An?|Two|Three|Uma?|Dois|Duas|Três) [a-zà-ú]\S* \w+')


@dataclass(frozen=True)
class Rewrite:
    """A rewritten text. `changes` are placed in the original, and each of `flags` says why a person should check it."""

    text: str
    changes: tuple[Change, ...] = ()
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Finding:
    """`words`, at `text[start:end]`, are a guess. `suggestion` takes their place: "" drops them, None leaves them.

    It is `sure` if the text's rewrite removes it and needs no check. Otherwise `reason` says why not.
    """

    kind: str
    start: int
    end: int
    words: str
    suggestion: str | None
    sure: bool
    reason: str = ""


class Rewriter:
    """Rewrites texts in one house style. Each is read in its own language, and in `lang` if it shows none."""

    def __init__(self, style: Style = DEFAULT, lang: str = "en") -> None:
        self.style, self.lang = style, lang
        _lexicon(style, lang)  # refuses an unusable style at once

    def rewrite(self, text: str) -> Rewrite:
        if not isinstance(text, str):
            raise InputError(f"Give one string to rewrite, not {type(text).__name__}. Call it on each caption.")
        if (lang := language_for(text, self.lang)) is None:
            return Rewrite(text, flags=(f"It does not look like {language(self.lang).name}, so it is unchanged.",))
        plain = Plain(text)
        done = _rewrite(plain.text, lang, style_in(self.style, lang))
        if plain.text is text:
            return done
        changes = tuple(map(plain.restore, done.changes))
        return Rewrite(applied(text, changes), changes, done.flags)

    def findings(self, text: str) -> list[Finding]:
        """The guesses that the style removes, in order. A text in a language with no rules has none."""
        if (lang := language_for(text, self.lang)) is None:
            return []
        done, kinds = self.rewrite(text), (*self.style.strip, STYLE)
        guesses = [mention for mention in self._finder.find(text, lang) if mention.kind in kinds and not mention.named]
        listed = ((m, vocabulary(lang).entries.get(text[m.start : m.end].lower())) for m in guesses)
        nouns = [mention for mention, entry in listed if mention.kind == "gender" or (entry and entry.tag == "person")]
        found = [_finding(mention, text, done, nouns) for mention in guesses]
        return sorted([*found, *self._doubts(text, lang, done, guesses)], key=lambda finding: finding.start)

    @cached_property
    def _finder(self) -> MentionFinder:
        return MentionFinder(self.lang, style=self.style)

    def _doubts(self, text: str, lang: str, done: Rewrite, guesses: list[Mention]) -> Iterator[Finding]:
        """The flagged words that may be a guess, where the text has no surer one of their kind."""
        for flag in done.flags:
            words = "".join(re.findall("^“(.*?)…?”", flag))
            whole = re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text)  # "he" is also in "The"
            start = whole.start() if whole else text.find(words)
            start, end = (start, start + len(words)) if words and start >= 0 else (0, len(text))
            entries = filter(None, map(vocabulary(lang).entries.get, split_words(words)))
            kinds = [kind for entry in entries for kind in sorted(entry.kinds) if kind in self.style.strip]
            kind = (*kinds, *self.style.strip, STYLE)[0]
            if not any(m.kind == kind or (m.start < end and start < m.end) for m in guesses):
                yield Finding(kind, start, end, text[start:end], None, False, flag)


def rewrite(
    text: str,
    lang: str = "en",
    strip: str | Iterable[str] | None = None,
    *,
    words: Mapping[str, str] | None = None,
    style: StyleLike = None,
) -> Rewrite:
    """The text with no guess at a stranger's gender, what changed, and what is unsure.

    `strip` names the kinds of mention to remove, such as ["gender", "age"], and `style` is a house style as a dict.
    """
    return Rewriter(style_of(style, strip, words), lang).rewrite(text)


def neutralize(text: str, words: Mapping[str, str] | None = None, *, lang: str = "en", style: StyleLike = None) -> str:
    """The text with its gendered words for strangers rewritten. `words` adds others, each with its neutral form.

    >>> neutralize("A man rides his bike.")
    'A person rides their bike.'
    """
    return rewrite(text, lang, words=words, style=style).text


@lru_cache(maxsize=16)
def _lexicon(style: Style, lang: str) -> Lexicon:
    return extended(language(lang).lexicon, style)


def _rewrite(original: str, lang: str, style: Style) -> Rewrite:
    rules, gender, lexicon = language(lang), gender_rules(lang), _lexicon(style, lang)
    text, passes, flags = original, list[tuple[Change, ...]](), list[str]()
    for number in range(_PASSES):  # one change can uncover another
        start = text
        if style.replace and not number:
            _replace_phrases(doc := rules.doc(text, style))
            text, flags = doc.finish()[0], doc.flags
        if style.strip not in ((), ("gender",)):  # first, while "she looks sad" still has its subject
            text, found = strip_kinds(text, style, lang)
            flags += found
        passes += [()] * (text != start)
        if "gender" in style.strip and gender.may_be_gendered(text, lexicon):
            gender.neutralize(doc := rules.doc(text, style), lexicon)
            (text, changes), flags = doc.finish(), flags + doc.flags
            passes += [changes] * bool(changes)
        if text == start:
            break
    if "age" in style.strip and text != original:
        flags += age_doubts(original, text, style, lang)
    for first, end in protected_spans(text):
        if (opening := _LIKE_A_CAPTION.match(text, first, end)) and _has_guess(text[first + 1 : end - 1], lang, style):
            flags.append(f"“{opening[0][1:]}…” is kept as a quotation, but may be the description itself.")
    changes = passes[0] if len(passes) == 1 and passes[0] else differences(original, text)
    copied = transcription_start(original)
    if any(change.start + len(change.before) > copied for change in changes):
        flags.append("The words after the colon may be writing in the picture.")
    return Rewrite(text, changes, (*dict.fromkeys(flags),))


def _has_guess(text: str, lang: str, style: Style) -> bool:
    return any(m.kind in style.strip and not m.named for m in MentionFinder(lang, style=style).find(text, lang))


def _replace_phrases(doc: Doc) -> None:
    """Put in the style's wordings, but for single words that the rules for gender will fit in with their agreement."""
    wordings = {tuple(word for word in Doc(old).words if word != "-"): new for old, new in doc.style.replace.items()}
    for tokens in replaced(doc):
        listed = vocabulary(doc.lang).entries.get(doc[tokens[0]])
        if len(tokens) > 1 or "gender" not in doc.style.strip or (listed and listed.kinds & set(doc.style.strip)):
            doc.remove(tokens[0], tokens[-1])
            doc.replace(tokens[0], wordings[tuple(doc[index] for index in tokens if doc[index] != "-")])
            if language(doc.lang).ADJECTIVES_FOLLOW:
                doc.flag(tokens[0], "is rewritten, but the words that agree with it are not", tokens[-1])


def _finding(mention: Mention, text: str, done: Rewrite, nouns: list[Mention]) -> Finding:
    start, end, reason = mention.start, mention.end, " ".join(done.flags)
    changes = [c for c in done.changes if c.start < end and start < c.start + len(c.before)]
    suggestion = None
    if changes:
        first, last = min(start, changes[0].start), max(end, changes[-1].start + len(changes[-1].before))
        old = text[first:last]
        new = applied(old, (Change(c.start - first, c.before, c.after) for c in changes))
        suggestion = new.strip(" ,")
        if len(old.split()) == len(new.split()) > 1:  # "he walks" is "they walk", word for word
            skipped = len(f"{text[first:start]}.".split()) - 1
            suggestion = " ".join(new.split()[skipped : skipped + len(text[start:end].split())])
        elif any(other.start != start and first <= other.start < last for other in nouns) and mention not in nouns:
            suggestion = ""  # the new words are the noun's
    return Finding(mention.kind, start, end, text[start:end], suggestion, bool(changes) and not done.flags, reason)

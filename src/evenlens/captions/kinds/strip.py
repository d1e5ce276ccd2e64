"""Taking guesses about a person out of a text, and keeping what can be seen."""

import re
from collections.abc import Iterator

from evenlens.captions.gender import gender_rules, gender_words
from evenlens.captions.kinds.attachment import Attachment
from evenlens.captions.kinds.clauses import apply
from evenlens.captions.kinds.find import Passage, passages, read, said_of
from evenlens.captions.kinds.removal import Removal
from evenlens.text.language import document
from evenlens.text.lexicon import read as read_data
from evenlens.text.names import cast_of
from evenlens.text.senses import may_be_people
from evenlens.text.style import Style
from evenlens.text.vocabulary import Vocabulary, split_words, vocabulary

_LONGEST = 2000  # characters: a model that is stuck in a loop writes more, and each cut reads the sentence again


def strip_kinds(text: str, style: Style, lang: str = "en") -> tuple[str, list[str]]:
    """The text without its guesses of the style's kinds, and the flags. Gender is left to the language's rules."""
    words = vocabulary(lang)
    new, flags = _strip_once(text, style, words)
    if new != text and any(new.lower().count(noun) > text.lower().count(noun) for noun in words.wording["stand_in"]):
        gender_rules(lang).mend_plain_nouns(doc := words.rules.doc(new, style))
        new, flags = doc.finish()[0], flags + doc.flags
    return new, flags


def age_doubts(original: str, text: str, style: Style, lang: str) -> Iterator[str]:
    """Flags for a text that has lost ages: a word for one that is left, and people whom only their age told apart."""
    doc, words = document(text, lang, style), vocabulary(lang)
    for reason, pattern in read_data(f"{lang}/patterns")["age_doubts"].items():
        for tokens in (match["all"] for match in doc.find(rf"(?<!\S)(?:{pattern})")):
            wording = text[doc.spans[tokens[0]][0] : doc.spans[tokens[-1]][1]]
            known = any(name.sure or name.gender for name in cast_of(doc).names)
            known |= not (doc.protected.isdisjoint(tokens) and words.animals.isdisjoint(doc.words))
            if (wording not in original) if reason.startswith("no longer") else not known:
                yield f"“{wording}” {reason}."
    nouns = [word for word in split_words(original) if word in words.people and not words.entries[word].plural]
    told = [word for word in nouns if word in words.rules.lexicon or words.entries[word].kinds == {"age"}]
    aged = {"age" in words.entries[word].kinds for word in told}
    if len(aged) > 1 and (phrase := words.wording["the_person"][0]) in text.lower() and phrase not in original.lower():
        yield f"“{phrase}” may now mean either of two people."


def _strip_once(text: str, style: Style, words: Vocabulary) -> tuple[str, list[str]]:
    flags: list[str] = []
    for passage in reversed(list(passages(text, words, frozenset(style.strip)))):
        left, right = text[: passage.start], text[passage.end :]
        old = text[passage.start : passage.end]
        new, found = _strip_sentence(text, passage, style, words)
        if new:
            text = left + new + right
        elif re.search(r"\w", left + right):
            numbered = re.match(r"\d+\. ", old)
            if old[-1] in '"”' and sum(map(old.count, '"“”')) % 2:  # it closes the quotes around the whole caption
                right = old[-1] + right
                left = left.rstrip()
            text = _without_sentence(left, _renumbered(right) if numbered else right)
        else:
            found = ["The text is nothing but a guess, so it stays."]
        flags = found + flags
    return text, flags


def _strip_sentence(text: str, passage: Passage, style: Style, words: Vocabulary) -> tuple[str, list[str]]:
    left, sentence, right = text[: passage.start], text[passage.start : passage.end], text[passage.end :]
    if len(sentence) > _LONGEST:
        return sentence, [f"“{sentence[:40]}…” is too long a sentence to strip."]
    attachment, flags, kinds = read(sentence, passage.context, words), list[str](), frozenset(style.strip)
    while True:
        units, text = attachment.units, left + attachment.units.text + right
        if not any(unit.kinds & kinds for unit in units.all if unit.kinds):
            return units.text, flags
        guesses = [
            i for i, named in said_of(attachment, len(left), text, style) if units[i].kinds & kinds and not named
        ]
        # Nouns go last, so that "a young nurse" has lost its adjective before the noun is judged.
        for index in sorted(guesses, key=lambda index: units[index].tag == "person"):
            removal = Removal(attachment, kinds)
            cuts = removal.cuts(index)
            after = read(apply(units, cuts), passage.context, words)
            gained = _count(after) < _count(attachment)
            new, facts = left + after.units.text + right, _facts(text, words.lang, style)
            gained &= not facts or _facts(new, words.lang, style) >= facts
            stood_in = "gender" in kinds and any(cut.new in words.wording.get("man", ()) for cut in cuts)
            if gained and stood_in and not units.is_plainly_someone(index):  # the rules for gender must take it up
                before, now = (gender_words(one, words.lang, style) for one in (text, new))
                gained = len(now) >= len(before) + all(word.start != len(left) + units[index].start for word in before)
            if units[index].kinds & {"age", "race"} and any(cut.new in words.wording["visible"] for cut in cuts):
                removal.doubts.append("was all that its clause said")
            doubts = removal.doubts if gained or not cuts else ["could not be taken out, so it stays"]
            flags += [f"“{units.text[units[index].start : units[index].end]}” {doubt}." for doubt in doubts]
            if gained:
                attachment = after
                break
        else:
            unsure = (
                units.text[units[i].start : units[j].end] for i, j in may_be_people(units) if units[i].kinds & kinds
            )
            kept = (phrase for phrase in unsure if not document(phrase, words.lang, style).kept)
            return units.text, flags + [f"“{phrase}” may describe a person, but is kept." for phrase in kept]


def _facts(text: str, lang: str, style: Style) -> int:
    """How many names and kept words the text has. No cut may take one."""
    doc = document(text, lang, style)
    return len(doc.kept) + sum(name.sure for name in cast_of(doc).names)


def _count(attachment: Attachment) -> int:
    """The words that have a kind. Every cut must leave fewer, so that stripping ends."""
    return sum(len(unit.word.split()) for unit in attachment.units.all if unit.kinds)


def _renumbered(rest: str) -> str:
    """The text after a list's item, with the later items each one lower."""
    items = re.match(r"(?:\s*\n\d+\. .*)*", rest)
    end = items.end() if items else 0
    return re.sub(r"(?<=\n)\d+", lambda number: str(int(number[0]) - 1), rest[:end]) + rest[end:]


def _without_sentence(left: str, right: str) -> str:
    """Joins what stood around a sentence, with the wider of its two gaps."""
    gaps = left[len(left.rstrip()) :], right[: len(right) - len(right.lstrip())]
    gap = max(reversed(gaps), key=lambda gap: gap.count("\n"))
    if not left.strip() or not right.strip():
        return left.rstrip() + right if left.strip() else left + right.lstrip()
    return left.rstrip() + gap + right.lstrip()

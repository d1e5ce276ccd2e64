"""Which language captions are in. With no known gender word in them, foreign ones would look free of bias."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from evenlens.errors import InputError
from evenlens.text.language import LANGUAGES, language
from evenlens.text.markup import Plain
from evenlens.text.quotations import protected_spans
from evenlens.text.vocabulary import split_words

_SAMPLE = 3000
_ENOUGH = 300  # characters
_MOST_FOREIGN = 0.2

# The commonest words in captions of languages with Latin letters. Other scripts show in their letters. Model-written.
_LISTS = {
    "en": """a an the of in on at to with and is are his her their he she they it its this that while from by for man
        woman men women boy girl people person two as no do""",
    "pt": """a o as os um uma uns umas com em no na nas nos ao à do dos das da de e é que sobre para por pelo pela homem
        mulher pessoa pessoas menino menina está estão são seu sua ele ela dois duas não se enquanto mãe pai""",
    "es": """a un una unos unas el la los las del de en con y su sus al que sobre para por hombre mujer persona personas
        niño niña está están es dos se mientras no""",
    "fr": "a à un une le la les des du de et sur dans avec au aux est sont en son sa ses il elle qui homme femme deux",
    "de": """ein eine einem einen einer der die das dem den und mit auf im in an am ist sind man mann frau von zu zum
        sich hat er sie es nicht kann hier""",
    "it": "a il lo la le un uno una di del della sul sulla nel in con e è che uomo donna due sua suo al",
    "nl": "een de het op van met en in is zijn haar man vrouw aan naar die voor bij twee",
    "sv": "en ett et och og med som på i är er av af till til man mand kvinna kvinde han hon hun",
    "other": "mies nainen bir ve ile adam seorang yang dan sedang di pria wanita z w ze na się kobieta ang ng sa mga",
}
_COMMON = {code: frozenset(words.split()) for code, words in _LISTS.items()}
_RIVALS = {word for code, common in _COMMON.items() if code not in LANGUAGES for word in common}
_SHARED = frozenset(("a", "as", "do", "me", "no", "i"))
_ANYWHERE = frozenset(("mama", "mamma", "papa", "nana", "son", "nun", "male", "gent", "lad", "mum", "dude"))
_NAME = re.compile(r"[A-ZÀ-Ý](?<=\w .)\w+(?: (?:[a-z]{1,3} ){0,2}[A-ZÀ-Ý][a-zà-ÿ]+)*")
_OWNER_OR_NAME = re.compile(rf"\w++['’]s\b|{_NAME.pattern}")
_OTHER_SCRIPT = re.compile(r"[^\x00-\u024f\u1e00-\u1eff]")


@lru_cache(maxsize=8)  # an audit asks several things of each text in turn
def language_for(text: str, default: str = "en") -> str | None:
    """The language that has most of a text's words, or else `default`. None if evenlens has no rules for it."""
    text = Plain(text).text
    for start, end in reversed(protected_spans(text)):
        text = text[:start] + text[end:]
    text = text[:_ENOUGH]
    found = _words(text)
    if 2 * _known(found, default) > len(found):
        return default
    # Names are often foreign, as in "a man at Rio de la Plata", so the words that link them count for no language.
    nameless = (_OWNER_OR_NAME if "'s" in text or "’s" in text else _NAME).sub("", text)
    plain = found if nameless == text else _words(nameless)
    scores = {code: _known(found if code == default else plain, code) for code in dict.fromkeys((default, *LANGUAGES))}
    best = max(scores, key=scores.__getitem__)
    people = language(best).people.intersection(plain)  # "Mulher" is Portuguese, but "Nora" and "A diploma" are not
    if scores[best] < scores[default] + 2 and not (people and (scores[best] > 1 or people & _COMMON[best])):
        best = default
    if not scores[best] and len(found) >= 6 and "," not in text and text[1:].islower():  # no name, and no list of tags
        return None
    telling = [word for word in plain if word in _RIVALS and (len(word) > 1 or len(plain) > 5)]
    rivals = (common for code, common in _COMMON.items() if len(telling) > scores[best] and code not in LANGUAGES)
    scripts = 0 if text.isascii() else sum(bool(_OTHER_SCRIPT.search(word)) for word in plain)
    foreign = max([scripts, *(sum(map(common.__contains__, telling)) for common in rivals)])
    return None if foreign > scores[best] else best


def _known(words: list[str], lang: str) -> int:
    return sum(map(_own_words(lang).__contains__, words))


@cache
def _own_words(lang: str) -> frozenset[str]:
    return (language(lang).vocabulary | _COMMON[lang]) - _ANYWHERE


def language_of(captions: Sequence[str]) -> str | None:
    """The code of the language that four fifths of the captions are in, or None if evenlens has no rules for it."""
    shares = {code: _foreign_share(captions, code)[0] for code in LANGUAGES}
    best = min(shares, key=shares.__getitem__)
    return best if shares[best] <= _MOST_FOREIGN else None


def require_language(captions: Sequence[str], name: str, lang: str = "en") -> tuple[str, ...]:
    """Raise if a fifth of the captions are in another language. Returns a note if fewer are."""
    (share, example), wanted = _foreign_share(captions, lang), language(lang).name
    if share > _MOST_FOREIGN:
        other = language_of(captions)
        cure = f"They look {language(other).name}: use --lang {other}." if other else "Translate or remove them."
        raise InputError(
            f"{name} does not look like {wanted}: {share:.0%} of its captions seem to be in another language, such as "
            f"{example!r:.80}. Only {wanted} gender words would be seen, so these would look free of bias. {cure}"
        )
    note = f"About {share:.0%} of {name} may not be {wanted}, such as {example!r:.80}. Gender is not seen there."
    return (note,) if share >= 0.01 else ()


def _foreign_share(captions: Sequence[str], lang: str) -> tuple[float, str]:
    """The share of a sample that is in another language, and one such caption."""
    sample = [caption for caption in captions[:: len(captions) // _SAMPLE + 1] if caption.strip()]
    foreign = [caption for caption in sample if language_for(caption, lang) != lang]
    sentences = [caption for caption in set(sample) if len(re.findall(r"\b[a-zà-ÿ]+", caption)) >= 3]  # no names
    known = language(lang).vocabulary - _SHARED
    unknown = {caption for caption in sentences if known.isdisjoint(_words(caption))}
    if len(unknown) > max(0.8 * len(sentences), 2):
        foreign = max(foreign, [caption for caption in sample if caption in unknown], key=len)
    return (len(foreign) / len(sample), foreign[0]) if foreign else (0, "")


def _words(text: str) -> list[str]:
    return list(filter(str.isalpha, split_words(text)))

"""Putting perceived gender back into a neutral English caption."""

from evenlens.captions.en.naming.phrases import find_phrases as find_phrases
from evenlens.captions.en.naming.words import name as name
from evenlens.captions.en.naming.words import restore_pronouns as restore_pronouns

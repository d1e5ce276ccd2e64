"""Moved to `evenlens.text.language`."""

from evenlens.text.language import language as language

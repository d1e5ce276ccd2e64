"""Moved to `evenlens.text.detect`."""

from evenlens.text.detect import require_language as require_language

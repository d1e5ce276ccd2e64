"""Frozen result dataclasses, to and from JSON."""

"""Proof of a repair from answers about the results that it changes."""

"""Asking a person about pictures, for `label` and `prove`."""

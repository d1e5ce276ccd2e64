"""Text as tagged tokens that can be edited, and the lexicon of each language. It needs the standard library alone."""

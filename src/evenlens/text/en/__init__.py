"""English: its lexicon as data, and its inflection."""

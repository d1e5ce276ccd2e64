"""Portuguese, Brazilian and European: its lexicon as data, and its inflection."""

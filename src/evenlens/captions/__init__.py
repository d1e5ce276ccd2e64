"""Gender words in captions: finding, rewriting and putting them back."""

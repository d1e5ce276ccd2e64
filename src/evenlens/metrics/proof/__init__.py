"""What a repair did to first pages, from answers about a sample of their pictures."""

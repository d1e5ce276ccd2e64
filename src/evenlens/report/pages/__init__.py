"""What each kind of result says."""

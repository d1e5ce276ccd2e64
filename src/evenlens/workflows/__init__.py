"""Each job joins data, models, repairs and metrics, and returns a result."""

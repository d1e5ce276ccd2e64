"""Read what users bring into typed values."""

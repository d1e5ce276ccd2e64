"""Arrays or tokens in, numbers out. No files and no models."""

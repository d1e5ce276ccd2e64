"""One file per method, each fitting a frozen repair from plain arrays and words."""

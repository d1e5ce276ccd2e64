"""From a pool and a ranking to figures."""

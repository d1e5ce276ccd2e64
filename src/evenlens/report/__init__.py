"""A result as terminal tables, a page or a table file. Computes no statistic."""

"""Analyses of a results table. Each is a function from a DataFrame to a DataFrame; `plots` draws them."""

"""Search: one algorithm to a file, on shared nodes, chance samplers and leaf evaluators."""

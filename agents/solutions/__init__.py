"""Solving a small game whole: its graph of positions, their values, and the policy that follows."""

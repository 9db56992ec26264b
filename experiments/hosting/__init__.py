"""Users' code: copying it, trusting it, isolating it and timing it."""

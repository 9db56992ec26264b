"""Questions about a position or a game: what each move is worth, where it was won, and how much was luck."""

"""`durbar serve`: a table in the browser. It holds no rules, and names no game."""

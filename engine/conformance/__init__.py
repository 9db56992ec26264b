"""What `durbar check` asks of a game."""

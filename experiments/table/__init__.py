"""A game at a table, with people and bots. The browser and the terminal are its two clients."""

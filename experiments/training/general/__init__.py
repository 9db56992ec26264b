"""The learner for any game. It reads what a seat sees, and needs no help from the game's author."""

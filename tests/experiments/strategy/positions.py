"""Positions whose answer is worked out by hand."""

# The others are out of suns. With 5 to come for the most suns, seat 0 is 5 behind, and the lot holds 6.
ENDING = {
    "game": "ra(players=4)",
    "epoch": 3,
    "turn": 0,
    "ra_count": 8,
    "center_sun": 10,
    "lot": {"gold": 2},
    "seats": [
        {"score": 20, "suns_up": [9], "suns_down": [13, 12]},
        {"score": 30, "suns_up": [], "suns_down": [1, 7, 11]},
        {"score": 10, "suns_up": [], "suns_down": [2, 3, 4]},
        {"score": 10, "suns_up": [], "suns_down": [5, 6, 8]},
    ],
}

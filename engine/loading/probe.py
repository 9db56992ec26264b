"""A script that plays a little of one of OpenSpiel's games, and ends with status 0 unless that kills it.

Arguments: the game's name, and its parameters as JSON. It imports nothing of Durbar's, so that it starts at once.
"""

import json
import random
import sys
from contextlib import suppress

import pyspiel

STEPS, SHOWN_EVERY = 300, 20
VIEWS = "information_state_string", "information_state_tensor", "observation_string", "observation_tensor"


def play(game: pyspiel.Game) -> None:
    if game.get_type().dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
        game = pyspiel.convert_to_turn_based(game)
    state, rng = game.new_initial_state(), random.Random(0)
    for step in range(STEPS):
        if step % SHOWN_EVERY == 0 or state.is_terminal():
            str(state)
            for view in VIEWS:
                with suppress(pyspiel.SpielError):
                    getattr(state, view)(max(state.current_player(), 0))
        if state.is_terminal():
            state.returns()
            state = game.new_initial_state()
        else:
            state.apply_action(rng.choice(state.legal_actions()))


if __name__ == "__main__":
    with suppress(Exception):  # the caller will meet it too, and can explain it
        play(pyspiel.load_game(sys.argv[1], json.loads(sys.argv[2])))

"""What the results record about each seat of a finished game."""

import numpy as np

from durbar.engine.ra.state import SOURCES, Rules
from durbar.engine.ra.text import sun_set_string
from durbar.engine.ruleset import Columns, Labelled


def measures(states: np.ndarray, rules: Rules) -> Columns:
    players = states["players"][:, : rules.players]
    sets = [sun_set_string(rules.sun_sets[index]) for index in range(rules.players)]
    return {
        "starting_suns": Labelled(players["starting_set"], sets),
        "lots_won": players["lots_won"],
        **{f"points_{source}": players["points"][..., index] for index, source in enumerate(SOURCES)},
    }

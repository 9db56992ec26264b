"""Whatever passes validation plays to its end. `make test-bounds` runs this with every index and store checked."""

import numpy as np
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from durbar.engine.adapter.position import Position
from durbar.engine.ra.state import TILES

SPECS = "random", "baseline", "heuristic", "flat_mc(simulations=2)", "mcts(simulations=6,expand_after=1)"


def whole(low, high):
    return st.sampled_from([low, high]) | st.integers(low, high)


@st.composite
def variants(draw):
    players, limit, points = draw(whole(2, 5)), draw(whole(1, 16)), whole(-50, 50)
    center, *suns = draw(st.permutations(range(1, 21)))[: draw(whole(players + 1, 20))]
    sets = [[sun] for sun in suns[:players]]
    for sun in suns[players:]:
        sets[draw(whole(0, players - 1))].append(sun)
    singles = "god", "gold", "most_pharaohs", "fewest_pharaohs", "flood", "nile", "most_suns", "fewest_suns"
    tables = {"civilization_kinds": 6, "monument_kinds": 9, "monument_copies": 6}
    components = {
        "format_version": 1,
        "tiles": {tile: draw(whole(3 * limit if tile == "ra" else 0, 60)) for tile in TILES},
        "setups": [{"players": players, "ra_limit": limit, "center_sun": center, "suns": sets}],
        "scoring": {name: draw(points) for name in singles}
        | {name: draw(st.lists(points, min_size=size, max_size=size)) for name, size in tables.items()},
    }
    sizes = {"track_size": draw(whole(1, 30)), "starting_score": draw(whole(0, 1000))}
    return components, {"players": players, "free_deal": draw(st.booleans()), **sizes}


@settings(derandomize=True, max_examples=25, deadline=None)
@given(variants())
def test_random_variants_end(tmp_path_factory, variant):
    (components, parameters), path = variant, tmp_path_factory.mktemp("variant") / "ra.toml"
    path.write_text(tomli_w.dumps(components))
    game = load_game("ra", parameters | {"components": str(path)})
    agents, seats = [load_agent(spec, game) for spec in SPECS], game.num_players()
    seatings = (np.arange(5)[:, None] + np.arange(seats)) % len(SPECS)
    played = play_games(game.ruleset, [agent.player for agent in agents], seatings, np.arange(5), seatings, record=1)
    assert played.lengths.max() <= game.max_history_length() and played.scores.min() >= 0
    assert (np.sort(played.ranks) == np.arange(1, seats + 1)).all()
    position = Position(game.ruleset)
    for action in played.actions[0].tolist():
        position.apply(action)
        assert np.isfinite(position.observe(0)).all()

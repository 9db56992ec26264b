"""Whatever passes validation can be played to its end. With NUMBA_BOUNDSCHECK=1 this also finds overflows."""

import random
from itertools import product

import numpy as np
import pytest
import tomli_w
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from durbar.engine.adapter.position import Position
from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.rajas import state as s

GAMES = 24  # of each variant: a third random, a third heuristic, a third mixed
STEPS = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1)}
LAND_REWARDS = [
    *("nothing", "upgrade", "assorted", "one_kind 1", "one_kind 12", "boat_step", "boat_move 3"),
    *("fame 1", "fame 30", "money 1", "money 30", "karma 1", "karma 3", "dice_any 1", "dice_any 3", "dice_green 2"),
    *("dice_any 3 per karma", "dice_purple 3 per karma", "dice_blue 3, dice_green 3, dice_orange 3, dice_purple 3"),
    *("fame 30, money 30, karma 3, dice_any 3, upgrade, boat_move 3", "karma 3, dice_any 3, boat_step"),
    *(f"{track} 5 per {counter}" for track in ("fame", "money") for counter in s.COUNTERS),
]
RIVER_REWARDS = [*LAND_REWARDS, "chamber", *(f"chamber {name}" for name in s.CHAMBER_NAMES[1:])]


def between(rng, low, high):
    """Each limit a quarter of the time."""
    return rng.choice([low, high, rng.randint(low, high), rng.randint(low, high)])


def several(rng, low, high):
    return range(between(rng, low, high))


def some_of(rng, options, most):
    return rng.sample(options, between(rng, 1, min(most, len(options))))


def track(rng, rewards):
    far = rng.choice([1, 30, 400])  # a short range lets one gain set off every bonus
    bonuses = [
        {"space": between(rng, 1, far), "reward": rng.choice(rewards)}
        | {flag: rng.random() < 0.3 for flag in ("optional", "end_of_turn")}
        for _ in several(rng, 0, s.MAX_BONUSES)
    ]
    return {"worker": between(rng, 1, far), "bonuses": bonuses}


def board(rng, players):
    dearest = rng.choice([0, 3, 20])
    fees = {
        area: [between(rng, 0, dearest) for _ in several(rng, 0, s.MAX_FEES)] for area in ("quarry_fees", "harbor_fees")
    }
    counts = {area: between(rng, 0, 12) for area in ("assorted", "one_kind", "outer_terrace", "terrace", "balcony")}
    return {"players": players, **fees, **counts}


def province(rng, rewards):
    """Grown from the residence, which may lie anywhere on the largest grid."""
    grid = list(product(range(s.MAX_ROWS), range(s.WIDTH - 1)))
    land = [rng.choice(grid)]

    def beside(cell, side):
        return cell[0] + STEPS[side][0], cell[1] + STEPS[side][1]

    for _ in several(rng, 1, s.MAX_CELLS):
        neighbours = [beside(cell, side) for cell, side in product(land, STEPS)]
        land.append(rng.choice([cell for cell in neighbours if cell in grid and cell not in land]))
    marks = dict.fromkeys(land, ".") | {land[0]: "R"}
    edges = [(cell, side) for cell, side in product(land[1:], STEPS) if beside(cell, side) not in land]
    return {
        "rows": ["".join(marks.get((row, n), "#") for n in range(s.WIDTH - 1)) for row in range(s.MAX_ROWS)],
        "residence_roads": [side for side in STEPS if beside(land[0], side) in land or rng.random() < 0.5],
        "yields": [
            {"id": f"Y{n}", "row": row, "column": column, "side": side}
            | {"reward": rng.choice(rewards), "navaratnas_reward": rng.choice(rewards)}
            | {"slot": rng.choice(s.SLOT_NAMES) if n else "brown"}
            for n, ((row, column), side) in enumerate(some_of(rng, edges, s.MAX_YIELDS))
        ],
    }


def river(rng, rewards):
    spaces = [{"id": n + 1, "reward": rng.choice(rewards)} for n in several(rng, 1, s.MAX_RIVER)]
    tiles = [
        {"reward": reward, "count": between(rng, int(n == 0), 12)}
        for n, reward in enumerate(some_of(rng, RIVER_REWARDS, s.MAX_RIVER_TILES))
    ]
    return {"bridge_after": between(rng, 0, len(spaces) - 1), "spaces": spaces, "ganga_tiles": tiles}


def yield_tiles(rng, players):
    needed = [("white", 1), ("brown", players)]  # RG-36, RG-55
    faces = []
    for n, reward in enumerate(rng.sample(LAND_REWARDS, between(rng, len(needed), s.MAX_YIELD_TILES))):
        colour, least = needed[n] if n < len(needed) else (rng.choice(s.SLOT_NAMES), 0)
        faces.append({"colour": colour, "reward": reward, "count": between(rng, least, 12)})
    return {"faces": faces}


def tiles(rng):
    dearest, goods, faces = rng.choice([2, 10, 30]), some_of(rng, s.GOOD_NAMES, s.GOODS), []
    for colour, back in some_of(rng, list(product(s.COLOUR_NAMES, s.BACK_NAMES)), s.STACKS):
        size = between(rng, 1, s.MAX_STACK)
        for _ in range(size):
            markets = [f"{rng.choice(goods)} {between(rng, 1, s.MAX_MARKET)}" for _ in several(rng, 0, 2)]
            buildings = [rng.choice(s.BUILDING_NAMES) for _ in several(rng, int(not markets), 2)]
            faces.append(
                {"id": f"T{len(faces)}", "colour": colour, "back": back, "cost": between(rng, 1, dearest)}
                | {"shape": rng.choice(list(s.SHAPES)), "markets": markets, "buildings": buildings}
            )
    return {"faces": faces}


def components(rng, players, land_rewards, river_rewards):
    limits = {name: between(rng, s.COLOURS, 12) for name in ("limit", "navaratnas_limit")}
    return {
        "format_version": 1,
        "dice": {"per_colour": between(rng, s.MAX_PLAYERS, 30), **limits},
        "fame_track": track(rng, land_rewards),
        "money_track": track(rng, land_rewards),
        "balconies": {paid: rng.choice([c for c in s.COLOUR_NAMES if c != paid]) for paid in s.COLOUR_NAMES},
        "boards": [board(rng, players)],
        "province": province(rng, land_rewards),
        "river": river(rng, river_rewards),
        "yield_tiles": yield_tiles(rng, players),
        "tiles": tiles(rng),
    }


@st.composite
def variants(draw):
    """Parameters, and a component file. Rewards come from short lists, so that they often chain."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    players, navaratnas = draw(st.integers(2, s.MAX_PLAYERS)), draw(st.booleans())
    parameters = {"players": players, "navaratnas": navaratnas, "ganga": draw(st.booleans())}
    parameters |= {"track_length": rng.choice([1, 61, 200, 200, rng.randint(1, 200)])}
    parameters |= {"round_limit": rng.choice([1, 100, 100, rng.randint(1, 100)])}
    for seat in range(players):
        parameters[f"starting_money_{seat}"] = between(rng, 0, 50)
        parameters[f"handicap_{seat}"] = not navaratnas and rng.random() < 0.3
    rewards = [
        draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=8)) for kinds in (LAND_REWARDS, RIVER_REWARDS)
    ]
    return parameters, components(rng, players, *rewards)


def replay(ruleset, actions):
    """Check each action against the legal ones, and observe each position."""
    position, chance_events = Position(ruleset), 0
    for index, action in enumerate(actions.tolist()):
        chance_events += position.mover == CHANCE
        assert np.isfinite(position.observe(index % ruleset.players)).all()
        if index in (0, len(actions) // 3, len(actions) // 2, len(actions) - 1):
            assert ruleset.describe(position.state)
        position.apply(action)
    assert position.mover == TERMINAL
    assert ruleset.draw(position.state).startswith("<svg")
    assert chance_events <= ruleset.max_chance_events and len(actions) - chance_events <= ruleset.max_decisions


def check_endings(played, parameters, file, measures):
    """RG-16 to RG-19, RG-44, RG-48, RG-49 and RG-52."""
    players = played.states["players"][:, : parameters["players"]]
    dice = players["hand"]["dice"]
    assert dice.min() >= 0 and played.states["supply"].min() >= 0
    assert (dice.sum(axis=(1, 3)) + played.states["supply"] == file["dice"]["per_colour"]).all()
    for seat in range(parameters["players"]):
        limit = "navaratnas_limit" if parameters["navaratnas"] or parameters[f"handicap_{seat}"] else "limit"
        assert dice[:, seat].sum(axis=(1, 2)).max() <= file["dice"][limit]
    assert set(players["hand"]["karma"].flat) <= {0, 1, 2, 3}
    assert measures["workers"].max() <= 5 + parameters["navaratnas"]
    assert measures["money"].min() >= 0
    assert (played.scores == measures["fame"] + np.ceil(measures["money"] / 2) - parameters["track_length"]).all()
    assert played.periods.max() <= parameters["round_limit"]
    assert ((played.scores.max(axis=1) >= 0) | (played.periods == parameters["round_limit"])).all()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("rajas") / "components.toml"


@settings(
    derandomize=True,
    max_examples=100,
    deadline=None,
    phases=[Phase.generate],  # most of a variant comes from one seed, which shrinking cannot simplify
    suppress_health_check=[HealthCheck.too_slow],
)
@given(variants())
def test_every_valid_variant_is_played_to_its_end(path, variant):
    parameters, file = variant
    path.write_text(tomli_w.dumps(file), encoding="utf-8")
    game = load_game("rajas", {**parameters, "components": str(path)})
    ruleset, agents = game.ruleset, [load_agent(spec, game) for spec in ("random", "heuristic")]
    seats = np.arange(ruleset.players)
    seatings = np.tile([0 * seats, 0 * seats + 1, seats % 2], (GAMES // 3, 1))
    seeds = np.arange(seatings.size).reshape(seatings.shape)
    played = play_games(ruleset, [agent.player for agent in agents], seatings, np.arange(GAMES), seeds, record=2)
    check_endings(played, parameters, file, ruleset.measures(played.states))
    for actions in played.actions:
        replay(ruleset, actions)

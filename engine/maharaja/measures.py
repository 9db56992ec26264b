"""What the results record about finished games: columns for each seat, and the tables that a run can switch on."""

import numpy as np

from durbar.engine.maharaja.components import Components
from durbar.engine.maharaja.state import COLOURS, SEATS, SOURCES, Rules
from durbar.engine.ruleset import Columns, Labelled

FATES = ["survived", "destroyed", "absorbed", "never appeared"]


def _seats(rules: Rules) -> np.ndarray:
    return np.array([rules.nations[nation].seat for nation in range(rules.nation_count)], np.int8)


def _by_seat(by_nation: np.ndarray, rules: Rules) -> np.ndarray:
    """Sums the last axis, of nations, by their seats."""
    return by_nation[..., : rules.nation_count].astype(np.int32) @ np.eye(SEATS, dtype=np.int32)[_seats(rules)]


def _rows(*shape: int) -> list[np.ndarray]:
    """The index on each axis, for every cell of an array of this shape."""
    return list(np.indices(shape, np.int32).reshape(len(shape), -1))


def _nation_columns(nation: np.ndarray, scenario: Components, rules: Rules) -> Columns:
    seat = _seats(rules)[nation]
    names = [entry.name for entry in scenario.nations]
    return {"nation": Labelled(nation, names), "seat": seat, "colour": Labelled(seat, list(COLOURS))}


def measures(states: np.ndarray, rules: Rules) -> Columns:
    log, seats = states["log"], _seats(rules)
    sent = log["sent"][:, :, : rules.nation_count].sum(axis=1)
    return {
        **{f"points_{source}": log["sources"][..., index] / 2 for index, source in enumerate(SOURCES)},
        "decisions": log["decisions"].sum(axis=1),
        "armies_sent": _by_seat(sent.sum(axis=2), rules),
        "armies_sent_against_own": _by_seat(sent[:, np.arange(len(seats)), seats], rules),
        "final_armies": _by_seat(states["nations"]["total"], rules),
        "final_areas": _by_seat(np.bitwise_count(states["nations"]["held"]), rules),
    }


def nations(states: np.ndarray, scenario: Components, rules: Rules) -> Columns:
    """A row for each nation: its points, the turns on which it appeared and died, and how it ended."""
    log, (game, nation) = states["log"], _rows(len(states), rules.nation_count)
    appeared, died = log["appeared"][game, nation], log["died"][game, nation]
    fate = np.select([appeared == 0, died == 0, log["absorbed"][game] >> nation & 1 == 1], [3, 0, 2], 1)
    return {
        "game": game,
        **_nation_columns(nation, scenario, rules),
        "points": log["points"].sum(axis=1)[game, nation] / 2,
        "appeared": np.where(appeared, appeared, np.nan),
        "died": np.where(died, died, np.nan),
        "fate": Labelled(fate, FATES),
    }


def nation_turns(states: np.ndarray, scenario: Components, rules: Rules) -> Columns:
    """A row for each turn from a nation's first to its last in play: points, areas, and armies sent into attacks."""
    log, (game, turn, nation) = states["log"], _rows(len(states), rules.last_turn, rules.nation_count)
    appeared, died, points = log["appeared"][game, nation], log["died"][game, nation], log["points"][game, turn, nation]
    keep = (appeared > 0) & (turn + 1 >= appeared) & ((died == 0) | (turn < died)) | (points > 0)
    game, turn, nation = game[keep], turn[keep], nation[keep]
    sent = log["sent"][game, turn, nation]
    return {
        "game": game,
        "turn": turn + 1,
        **_nation_columns(nation, scenario, rules),
        "points": points[keep] / 2,
        "areas": (log["holders"][game, turn] == nation[:, None]).sum(axis=1, dtype=np.int8),
        **{f"sent_against_{colour.lower()}": sent[:, seat] for seat, colour in enumerate(COLOURS)},
    }


def turns(states: np.ndarray, scenario: Components, rules: Rules) -> Columns:
    """A row for each turn and seat: its decisions, its points, and its score so far."""
    log, (game, turn, seat) = states["log"], _rows(len(states), rules.last_turn, SEATS)
    points = _by_seat(log["points"], rules) / 2
    so_far = points.cumsum(axis=1) + (states["scores"] / 2 - points.sum(axis=1))[:, None]  # with any head start
    return {
        "game": game,
        "turn": turn + 1,
        "seat": seat,
        "colour": Labelled(seat, list(COLOURS)),
        "decisions": log["decisions"][game, turn, seat],
        "points": points[game, turn, seat],
        "score_so_far": so_far[game, turn, seat],
    }


def areas(states: np.ndarray, scenario: Components, rules: Rules) -> Columns:
    """A row for each turn and land area: who holds it as the turn ends."""
    game, turn, area = _rows(len(states), rules.last_turn, rules.area_count)
    holder = states["log"]["holders"][game, turn, area]
    return {
        "game": game,
        "turn": turn + 1,
        "area": Labelled(area, [entry.name for entry in scenario.areas]),
        "holder": Labelled(holder, [entry.name for entry in scenario.nations]),
        "colour": Labelled(np.where(holder < 0, holder, _seats(rules)[holder]), list(COLOURS)),
    }


TABLES = {table.__name__: table for table in (nations, nation_turns, turns, areas)}

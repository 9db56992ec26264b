"""Invariants and coverage over seeded random games, and one stored game."""

from pathlib import Path

import numpy as np
import pytest

from durbar.engine.adapter.position import Position
from durbar.engine.compiled import dtype_of
from durbar.engine.rajas import state as s
from tests.engine.rajas.audit import audit, check
from tests.engine.rajas.scripting import Table, variant

VARIANTS = [
    {"players": players, **extras}
    for players in (2, 3, 4)
    for extras in ({}, {"navaratnas": True}, {"ganga": True, "handicap_0": True}, {"navaratnas": True, "ganga": True})
]


@pytest.mark.parametrize("parameters", VARIANTS, ids=str)
def test_invariants(parameters):
    assert audit(variant(**parameters), 200, seed=1).game == 199


@pytest.mark.long
@pytest.mark.parametrize("parameters", VARIANTS, ids=str)
def test_invariants_over_100_000_games(parameters):
    games = -(-100_000 // len(VARIANTS))
    assert audit(variant(**parameters), games, seed=2).game == games - 1


def test_the_audit_notices_a_fault():
    table = Table()
    check(table.state, table.state, table.rules)
    table.state.supply[0] -= 1
    with pytest.raises(AssertionError, match="dice were made or lost"):
        check(table.state, table.state, table.rules)


@pytest.mark.parametrize("variants", [False, True])
def test_every_action_outcome_and_reward_occurs(variants):
    ruleset = variant(players=2, navaratnas=variants, ganga=variants, track_length=100)
    tally, rules = audit(ruleset, 3000, seed=3), ruleset.rules
    cells = {f"cell {row},{column}" for row, column in ruleset.components.province.cells()}
    for action in range(ruleset.action_count):
        string = ruleset.action_string(None, action)
        impossible = "unused" in string or (string.startswith("cell") and string not in cells)
        impossible |= string in ("roads N", "roads E", "roads S", "roads W")
        assert (tally.actions[action] == 0) == impossible, string
    for outcome in range(ruleset.outcome_count):
        string = ruleset.outcome_string(None, outcome)
        absent = ("start hand 2", "start hand 3", "draw yellow", "draw red")
        absent += ("draw white",) if variants else ("draw brown", "count", "river_tile")
        assert (tally.outcomes[outcome] == 0) == ("unused" in string or string.startswith(absent)), string
    rewards = {*rules.river, *rules.river_tiles, *rules.seats[0].yields}
    rewards |= {tile.reward for tile in rules.yield_tiles if variants}
    assert [reward for reward in rewards - {0} if not tally.rewards[reward]] == []
    unseen = {phase for phase, count in zip(s.PHASES, tally.phases, strict=True) if not count}
    assert unseen == ({"over"} if variants else {"over", "yield_tile", "slot", "river_count", "river_tile"})


def test_the_stored_game_plays_the_same_and_its_measures_agree_with_its_log():
    log, ending = (Path(__file__).parent / "playthrough.txt").read_text("utf-8").split("\n\n")
    ruleset = variant(players=2)
    position, quarries = Position(ruleset), [0, 0]
    for line in log.splitlines()[1:]:
        quarries[position.mover] += line.startswith("quarry")
        position.play(*line.split("; "))
    assert ruleset.describe(position.state) == ending.rstrip("\n")

    measures = ruleset.measures(np.frombuffer(bytes(position.state), dtype_of(s.State)))
    assert measures["uses_quarry"][0].tolist() == measures["tiles"][0].tolist() == quarries
    assert (
        sum(column.sum() for name, column in measures.items() if name.startswith("uses_")) == len(log.splitlines()) - 2
    )
    points = sum(column for name, column in measures.items() if name.startswith("points_"))
    assert (points + np.array([3, 4]) / 2 == measures["fame"] + measures["money"] / 2).all()

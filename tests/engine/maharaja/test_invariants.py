"""What holds in every position of seeded games, and that every special rule comes up in them."""

from collections import Counter

import numpy as np
import pytest

from durbar.engine import load_game
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.state import SOURCES
from tests.engine.maharaja.games import play, positions

AGENTS = ["heuristic", "heuristic", "baseline", "random"]


def bits(masks, count):
    return masks[..., None] >> np.arange(count) & 1 == 1


def check(ruleset, states):
    scenario, rules, stage = ruleset.components, ruleset.rules, states["stage"]
    forces, areas, rows = states["nations"][:, : rules.nation_count], rules.area_count, np.arange(len(states))
    armies = forces["armies"]
    land, totals = armies[..., :areas], armies.sum(axis=2)
    hiland = np.array([area.terrain == "hiland" for area in scenario.areas])
    colonial = np.array([nation.colonial for nation in scenario.nations])
    mover = np.arange(rules.nation_count) == states["nation"][:, None]
    in_event = (stage >= stages.ANNEX) & (stage <= stages.DISPLACE)
    in_conflict = (stage <= stages.LEADER_RETREAT) | (stage == stages.ATTACKER_ROLL) | (stage == stages.DEFENDER_ROLL)

    # The game ends, with no dead end and no question that has only one answer.
    assert stage[-1] == stages.OVER and states["turn"][-1] == rules.last_turn
    assert (np.bitwise_count(states["words"]) + np.bitwise_count(states["places"]) > 1)[stage < stages.NEXT_TURN].all()
    # MH-5.
    assert armies.min() >= 0 and (totals == forces["total"]).all() and (totals <= forces["limit"])[~in_event].all()
    assert (forces["limit"] <= [nation.counters for nation in scenario.nations]).all()
    assert forces["saved"].min() >= 0 and forces["saved"].max() <= 5
    # MH-4, MH-30: only the moving nation shares an area, and only until its battles are over.
    assert ((land > 0) & ~mover[..., None]).sum(axis=1).max() <= 1
    assert (land > 0).sum(axis=1)[~in_conflict].max() <= 1
    held = states["holder"][:, None, :areas] == np.arange(rules.nation_count)[:, None]
    assert (held == bits(forces["held"], areas)).all() and (land[held] > 0).all()
    assert (held.any(axis=1) == land.any(axis=1)).all()
    # MH-25, MH-27: stacks are legal from the end of movement, unless an attack was cancelled.
    over = land[rows, states["nation"]] - np.where(hiland, 2, 3)
    settled = (stage == stages.BATTLE) | (stage == stages.OVERPOPULATION)
    settled &= ~(forces["overlord"] == states["nation"][:, None]).any(axis=1)
    assert ((over > 0).sum(axis=1) <= 1)[settled].all() and (over[settled][:, hiland] <= 2).all()
    # MH-28, for the nation whose turn has just ended.
    ended = np.flatnonzero(
        (states["nation"][1:] > states["nation"][:-1]) & ~in_event[:-1] & (stage[1:] == stages.ORIGIN)
    )
    ended = ended[states["turn"][ended] == states["turn"][ended + 1]]
    last = land[ended + 1, states["nation"][ended]]
    assert ((last.sum(axis=1) <= 2 * (last > 0).sum(axis=1)) | colonial[states["nation"][ended]]).all()
    # MH-40, MH-52, MH-79.
    row, nation = np.nonzero(forces["leader_place"] >= 0)
    assert (armies[row, nation, forces["leader_place"][row, nation]] > 0).all()
    assert (np.bitwise_count(forces["factories"]) <= [nation.factories for nation in scenario.nations]).all()
    assert (forces["factories"].sum(axis=1) == states["factories"]).all() and not (
        states["factories"] & ~rules.coast
    ).any()
    assert (np.diff(states["scores"], axis=0) >= 0).all()
    assert (states["scores"] == states["log"]["sources"].sum(axis=2)).all()


def happenings(ruleset, states):
    """The names of the questions and special rules that came up."""
    names, rules, forces, log = ruleset.narrator.nations, ruleset.rules, states["nations"], states["log"][-1]
    found = {stages.NAMES[stage] for stage in set(states["stage"])}
    found |= {source for source, points in zip(SOURCES, log["sources"].sum(axis=0), strict=True) if points}
    overlords = forces["overlord"][:, : rules.nation_count]
    found |= {f"{names[nation]} submit" for nation in np.flatnonzero((overlords >= 0).any(axis=0))}
    freed = (overlords[:-1] >= 0) & (overlords[1:] < 0) & (forces["total"][1:, : rules.nation_count] > 0)
    found |= {f"{names[nation]} go free" for nation in np.flatnonzero(freed.any(axis=0))}
    found |= {ruleset.components.leaders[leader] for leader in set(forces["leader"][forces["leader_place"] >= 0])}
    found |= {f"{name} appear" for name, turn in zip(names, log["appeared"], strict=False) if turn}
    march, bactrians = states["march"], forces[:, names.index("Bactrians")]
    beyond = (states["stage"] == stages.STEP) & (march["steps"] >= 1) & (march["path"][:, 1] < rules.area_count)
    contested = states["holder"][beyond, march["path"][beyond, 1]]
    facts = {
        "overrun": ((contested >= 0) & (contested != states["nation"][beyond]) & ~march["led"][beyond]).any(),
        "boats": (march["path"][states["nation"] == names.index("Cholas"), 1] >= rules.first_sea).any(),
        "ganges": (forces["held"] & rules.ganges == rules.ganges).any(),
        "marker": ((bactrians["total"] == 8) & (bactrians["held"] != 0)).any(),
        "armed": (forces["armed_area"][:, : rules.nation_count] >= 0).any(),
        "factory lost": (np.diff(np.bitwise_count(states["factories"]).astype(int)) < 0).any(),
    }
    return found | {name for name, happened in facts.items() if happened}


def survey(games, seed):
    game, seen = load_game("maharaja(arms=true)"), Counter()
    for actions in play(game, AGENTS, games, seed).actions:
        states = positions(game.ruleset, actions)
        check(game.ruleset, states)
        seen.update(happenings(game.ruleset, states))
    return game.ruleset, seen


# These need a rare position, so only the long run expects them.
RARE = {"bounties", "unstack", "trim", "leader_retreat", "sea_battle", "Rajputs go free"}
RARE |= {"Mauryans-2 submit", "Mauryans-3 submit", "Mauryans-4 submit"}
TOO_RARE = {"shift", "defy"}  # MH-23 needs a subject of two areas in every way in; test_movement.py scripts it


def expected(ruleset):
    subjects = [nation.name for nation in ruleset.components.nations if nation.submission]
    return {
        *stages.NAMES[: stages.NEXT_TURN],
        *SOURCES,
        *ruleset.components.leaders,
        *(f"{nation} appear" for nation in ruleset.narrator.nations),
        *(f"{nation} submit" for nation in subjects),
        *("Cholas go free", "Aryans-3 go free", "Rajputs go free"),
        *("overrun", "boats", "ganges", "marker", "armed", "factory lost"),
    } - TOO_RARE


def test_invariants_hold_and_special_rules_fire():
    ruleset, seen = survey(40, seed=1)
    assert expected(ruleset) - RARE - set(seen) == set()


@pytest.mark.long
def test_invariants_hold_and_every_special_rule_fires_in_a_long_run():
    ruleset, seen = survey(600, seed=2)
    assert expected(ruleset) - set(seen) == set()

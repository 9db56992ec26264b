"""What the heuristic, the baseline and the evaluation know."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

from durbar.agents import make_agent
from durbar.agents.playbook import playbook_for
from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from tests.engine.rajas.scripting import Table


def choice(spec, table):
    game = load_game(table.ruleset.spec)
    state = game.new_initial_state()
    state.position = table.position()
    return state.position.string(make_agent(spec, game, table.state.seat, seed=1).step(state))


def play(specs, games=200, spec="rajas"):
    game, random = load_game(spec), np.random.default_rng(1)
    agents = [load_agent(agent, game) for agent in specs]
    seatings = (np.arange(len(specs)) + np.arange(games)[:, None]) % len(specs)
    seeds = random.integers(2**31, size=games), random.integers(2**31, size=seatings.shape)
    played = play_games(game.ruleset, [agent.player for agent in agents], seatings, *seeds)
    return seatings, played, game.ruleset.measures(played.states)


def test_the_baseline_sees_to_the_end_of_the_turn():
    # Two money at the outer terrace is 1 point, the Great Mogul 2, and space 25 gives 5, if it is the one chosen.
    table = Table().set(dice="b3 g1", karma=0, boat=22)
    for expected in "harbor", "pay blue 3", "sail 3":
        assert choice("baseline", table) == expected
        table.play(expected)
    assert choice("baseline", Table().set(dice="g1", karma=0, boat=25)) == "chamber great_mogul"


def test_the_heuristic_takes_the_colour_that_completes_a_tile():
    for held, colour in ("b6", "blue"), ("p6", "purple"):  # B14 and P14 have the same face, and cost 9
        table = Table().set(dice=f"g3 {held}").show("B14").show("P14").play("chamber yogi", "pay green 3")
        assert choice("heuristic", table) == f"take {colour}"


def test_the_heuristic_pays_without_waste_and_turns_roads_to_yields():
    table = Table().set(dice="b4 b5 b6 b1", karma=1).lay("G02", 0, 1, "EW").play("quarry", "tile blue tiger")
    for _ in range(2):
        table.play(choice("heuristic", table))
    assert (table.seat()["dice"]["blue"], table.seat()["karma"]) == ([1, 6], 1)
    assert "W" in choice("heuristic", table.play("cell 0,0"))  # money 3


@pytest.mark.parametrize("spec", ["rajas", "rajas(navaratnas=true,ganga=true)"])
def test_the_heuristic_beats_three_greedy_players(spec):
    seatings, played, _ = play(["heuristic", *["baseline"] * 3], spec=spec)
    assert (played.ranks[seatings == 0] == 1).mean() > 0.5


def test_the_named_strategies_play_as_they_are_named():
    config = tomllib.loads((Path(__file__).parents[3] / "configs/tournaments/rajas_strategies.toml").read_text("utf-8"))
    names = [agent["name"] for agent in config["agents"]]
    seatings, _, measures = play([agent["spec"] for agent in config["agents"]])
    for name, measure in ("builder", "points_buildings"), ("trader", "points_market_place"), ("sailor", "uses_harbor"):
        assert names[np.argmax([measures[measure][seatings == agent].mean() for agent in range(4)])] == name


def test_the_evaluation_counts_points_workers_markets_and_dice():
    def chance(table):
        values, agent = np.zeros(4), load_agent("heuristic", load_game("rajas"))
        playbook_for(table.ruleset).evaluate(table.state, table.rules, agent.player.knowledge, values)
        return values[0]

    plain = chance(Table())
    for better in (
        Table().set(fame=4),
        Table().set(workers=4),
        Table().set(dice="b6 b5"),
        Table().lay("B14", 1, 2, "NES"),
    ):
        assert chance(better) > plain
    assert chance(Table().set(fame=60, money=20)) > 0.99

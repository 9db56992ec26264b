"""The tables and measures against a plain reading of the game, and one stored playthrough."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from durbar.engine import load_game
from durbar.engine.adapter.position import Position
from durbar.engine.maharaja.state import COLOURS
from durbar.engine.ruleset import Labelled
from tests.engine.maharaja.games import play
from tests.engine.maharaja.scenes import Scene


def frame(ruleset, name, states):
    columns = ruleset.table(name, states).items()
    return pd.DataFrame({key: pd.Categorical.from_codes(*c) if isinstance(c, Labelled) else c for key, c in columns})


def test_tables_agree_with_the_views_of_a_replay():
    game = load_game("maharaja")
    ruleset, played = game.ruleset, play(game, ["heuristic"], 2, 3)
    nations, nation_turns, turns, areas = (
        frame(ruleset, name, played.states).query("game == 1") for name in ("nations", "nation_turns", "turns", "areas")
    )
    state, decisions, seen = game.new_initial_state(), Counter(), {}
    for action in played.actions[1].tolist():
        turn = state.position.period()
        decisions[turn, state.current_player()] += 1
        state.apply_action(action)
        if state.position.period() > turn or state.is_terminal():
            seen[turn] = state.view()
    assert all(row.decisions == decisions[row.turn, row.seat] for row in turns.itertuples())
    assert all(row.score_so_far == seen[row.turn]["seats"][row.seat]["score"] for row in turns.itertuples())
    final = {name: nation["score"] for name, nation in seen[27]["nations"].items()}
    assert nations.dropna(subset="appeared").set_index("nation").points.to_dict() == final
    assert nation_turns.groupby("nation", observed=True).points.sum().to_dict() == final
    for turn in 23, 27:
        assert areas[areas.turn == turn].dropna().set_index("area").holder.to_dict() == seen[turn]["holders"]
    alive = {name for name, nation in seen[27]["nations"].items() if nation["armies"]}
    assert set(nations.query("fate == 'survived'").nation) == alive
    ends = nations.set_index("nation").loc[["Aryans-1", "Mauryans", "Guptas"]]
    assert ends.died.tolist() == [5, 8, 14] and set(ends.fate) == {"absorbed"}
    measures = ruleset.measures(played.states)
    assert sum(column for name, column in measures.items() if name.startswith("points_")) == pytest.approx(
        played.scores
    )


def test_armies_sent_are_logged_by_the_defenders_colour():
    board = {"Aryans-2": "Afghanistan 6", "Harappans": "Punjab", "Aryans-1": "Gandhara"}
    scene = Scene(1, board, moving="Aryans-2").march("Afghanistan", 3, "Punjab").march("Afghanistan", 2, "Gandhara")
    scene.march("Afghanistan", 1, "Baluchistan").play("battle Punjab, hits 1, hits 0, hits 1, hits 0")
    ruleset = scene.position.ruleset
    states = np.frombuffer(bytes(scene.position.state), np.dtype(ruleset.state_type))
    row = frame(ruleset, "nation_turns", states).set_index("nation").loc["Aryans-2"]
    assert [row[f"sent_against_{colour.lower()}"] for colour in COLOURS] == [2, 3, 0, 0] and row.areas == 3
    assert frame(ruleset, "nations", states).set_index("nation").loc["Harappans", ["died", "fate"]].tolist() == [
        1,
        "destroyed",
    ]


def test_the_stored_playthrough():
    """A change of rules shows here. Each paragraph is a line of actions, and then the position that they lead to."""
    position = Position(load_game("maharaja(last_turn=8)").ruleset)
    for paragraph in Path(__file__).with_name("playthrough.txt").read_text("utf-8").strip().split("\n\n"):
        actions, _, shown = paragraph.partition("\nTurn ")
        position.play(*" ".join(actions.split("\n")).split(", "))
        assert position.ruleset.describe(position.state) == "Turn " + shown
    assert not position.choices()


def test_the_observation_shows_the_question_and_the_march():
    scene = Scene(6, {"Mauryans": "Delhi 3", "Pandyas": "Agra"}, moving="Mauryans").play(
        "from Delhi, armies 2, to Oudh"
    )
    ruleset = scene.position.ruleset
    seen = ruleset.observation_type()
    ruleset.observe(scene.position.state, ruleset.rules, 3, seen)
    assert list(seen.deciding) == [0, 1, 0, 0] and (seen.group, seen.steps[1]) == (0.5, 1)
    assert {
        name for place, name in ruleset.narrator.places.items() if place < 45 and seen.places[place].legal
    } == scene.named
    assert seen.places[scene.place("Oudh")].focus == 1 and list(seen.places[scene.place("Agra")].holder) == [
        0,
        0,
        0,
        0.25,
    ]


def test_the_map_in_the_docs_is_the_one_that_the_game_draws():
    stored = Path(__file__).parents[3] / "docs" / "figures" / "maharaja-map.svg"
    assert stored.read_text("utf-8").strip() == load_game("maharaja").new_initial_state()._repr_svg_()

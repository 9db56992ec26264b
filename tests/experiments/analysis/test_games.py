import numpy as np
import pandas as pd
import pyspiel
import pytest

import durbar.engine  # noqa: F401
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError
from durbar.experiments.analysis.games import game_summary, per_game, point_sources
from durbar.experiments.analysis.moves import action_use, lead_changes, score_over_time, trace


def test_margins_and_shared_wins(table):
    results = table([[10, 7, 1], [4, 4, 0], [0, 2, 8]]).assign(length=np.repeat([10, 20, 60], 3))
    assert per_game(results)["margin"].tolist() == [3, 0, 6]
    summary = game_summary(results)
    assert summary["mean"].to_dict() == pytest.approx(
        {"length": 30, "winning_score": 22 / 3, "margin": 3, "shared_win_percent": 100 / 3}
    )
    assert summary.loc["length", "median"] == 20


def test_point_sources_set_winners_against_losers_and_skip_draws(table):
    results = table([[9, 1], [2, 7], [5, 5]]).assign(points_gold=[6, 0, 2, 4, 99, 99], lots=1)
    sources = point_sources(results)
    assert list(sources.index) == ["gold"]
    assert sources.loc["gold", ["winners", "losers", "difference"]].tolist() == [5, 1, 4]
    with pytest.raises(InputError, match="where its points come from"):
        point_sources(table([[1, 0]]))


@pytest.fixture
def standings(table):
    """Seat 0 leads throughout a game of two periods; in one of three, the lead goes 0, 1, 0."""
    courses = [[[2, 1], [4, 2]], [[3, 0], [3, 5], [8, 6]]]
    stages = pd.concat(
        table(course).assign(period=lambda rows: rows["game_id"] + 1, game_id=game)
        for game, course in enumerate(courses)
    ).rename(columns={"score": "score_then", "rank": "rank_then"})
    final = table([course[-1] for course in courses])
    return stages[["game_id", "period", "seat", "score_then", "rank_then"]].merge(final)


def test_lead_changes_and_comebacks(standings):
    assert lead_changes(standings)["mean"].tolist() == [1, 50, 50]


def test_a_finished_game_keeps_its_score_over_time(standings):
    course = score_over_time(standings)
    assert course.loc["winners", "mean_score"].tolist() == [2.5, 3.5, 6]
    assert course.loc["seat 1", "playing"].tolist() == [2, 2, 1]


def test_a_trace_agrees_with_the_game_as_it_was_played(table, random):
    game = pyspiel.load_game("ra(players=3)")
    state, draws = game.new_initial_state(), [0, 0, 0]
    while not state.is_terminal():
        action, mover = int(random.choice(state.legal_actions())), state.current_player()
        if mover >= 0 and state.action_to_string(action) == "draw":  # never forced: invoking is always legal too
            draws[mover] += 1
        state.apply_action(action)
    recorded = pd.DataFrame({"game_id": [0, 1], "actions": [state.history()] * 2})
    traced = trace(any_game(game), table([state.scores()] * 2), recorded, max_actions=5)
    assert traced.choices["chose_draw"].tolist() == draws
    assert traced.standings["period"].tolist() == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert traced.standings["score_then"].tolist()[-3:] == state.scores()


def test_openspiels_games_have_actions_but_no_running_score(table):
    roll, stop, one, six = 0, 1, 0, 5
    recorded = pd.DataFrame({"game_id": [0], "actions": [[roll, one, roll, six, roll, six, stop]]})
    traced = trace(any_game(pyspiel.load_game("pig(winscore=12)")), table([[-1, 1]]), recorded)
    assert action_use(traced.choices).loc["roll", ["winners", "losers"]].tolist() == [2, 1]
    with pytest.raises(InputError, match="no running score"):
        lead_changes(traced.standings)

import json
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

from durbar.engine import InputError
from durbar.experiments import assess, write_report
from durbar.experiments.cli.main import app
from durbar.experiments.studies import ladder
from tests.experiments.studies import joust

KNIGHTS = [f"{joust.__name__}:Knight(level={level})" for level in range(3)]


@pytest.fixture(autouse=True)
def _quick_trials(monkeypatch):
    monkeypatch.setattr(ladder, "TRIAL_SECONDS", 0.01)
    monkeypatch.setattr(ladder, "MAX_DUEL_GAMES", 300)


@pytest.mark.parametrize(
    ("edges", "verdict", "words"),
    [
        ((15, 15, 15), "holds", "Seat 0's edge over Seat 1 holds at every level"),
        ((-10, -20, -30), "grows", "Seat 1's edge over Seat 0 grows with skill"),
    ],
)
def test_the_verdict_on_a_game_whose_truth_is_known(tmp_path, edges, verdict, words):
    found = assess("joust(edge_0={},edge_1={},edge_2={})".format(*edges), tmp_path, KNIGHTS, 600, workers=0)
    assert found.verdict == verdict and words in found.findings[0]
    assert found.seats.xs(0, level="seat")["win_rate"].tolist() == pytest.approx(
        [0.5 + e / 100 for e in edges], abs=0.06
    )
    assert found.duels["win_rate"].tolist() == pytest.approx([0.65, 0.65], abs=0.08)


def test_too_few_games_are_undecided_and_the_games_asked_for_go_on_to_a_verdict(tmp_path):
    listed = KNIGHTS[::-1]  # the duels, not the list, say who is strongest
    found = assess("joust", tmp_path, listed, 100, workers=0, margin=0.08)
    assert found.verdict == "undecided" and f"about {found.more_games:,} more games" in found.findings[0]
    found = assess("joust", tmp_path, listed, 100 + found.more_games, workers=0, margin=0.08)
    assert found.verdict == "fair" and found.seats.index.unique("agent").tolist() == KNIGHTS


def test_the_answer_is_the_strongest_rungs_for_every_seat(tmp_path):
    found = assess("joust(edge_0=30,edge_2=-20)", tmp_path, KNIGHTS[::2], 400, workers=0)
    assert (found.objective, found.favoured, found.verdict) == ("wins", 1, "changes sides")
    assert (found.answer["ci_low"] < [0.3, 0.7]).all() and (found.answer["ci_high"] > [0.3, 0.7]).all()
    assert found.findings[0].startswith(f"With the strongest, {KNIGHTS[2]}, Seat 1 is favoured")
    assert found.measures.loc["decisions", "value"] == 1 and "comeback" not in found.measures.index
    assert found.measures["value"][["seat_gap", "skill", "draws"]].tolist() == pytest.approx([0.4, 0.8, 0], abs=0.1)
    assert found.members.loc[0, "value"].tolist() == found.answer["value"].tolist()
    assert assess("joust(edge_0=30,edge_2=-20)", tmp_path, KNIGHTS[::2], workers=0, margin=40).verdict == "fair"


def test_one_game_repeated_gets_no_verdict(tmp_path):
    steady = [f"{joust.__name__}:First(step={step})" for step in (0, -1)]
    found = assess("tic_tac_toe", tmp_path, steady, 200, workers=0)
    assert (found.verdict, found.favoured, found.more_games) == ("undecided", None, 0)
    assert "one game over and over" in found.findings[0]


def test_games_that_were_mistyped_and_given_up_do_not_stick(tmp_path):
    def stop(message):
        if "200,000,000" in message:
            raise KeyboardInterrupt

    for _ in "before any were played", "after some were":
        with pytest.raises(KeyboardInterrupt):
            assess("joust", tmp_path, KNIGHTS, 200_000_000, workers=0, say=stop)
        assert set(assess("joust", tmp_path, KNIGHTS, 20, workers=0).seats["games"]) == {20}


def test_a_damaged_plan_is_made_anew_with_the_rungs_that_have_played(tmp_path, monkeypatch):
    found = assess("ra(players=2)", tmp_path, games=4, workers=0, members=1)
    (tmp_path / "plan.json").write_text("{")
    monkeypatch.setattr(ladder, "FIXED_SIMULATIONS", 2)  # as another machine's speed might choose
    assert assess("ra(players=2)", tmp_path, games=4, workers=0, members=1).findings == found.findings
    assert json.loads((tmp_path / "plan.json").read_text())["ladder"]["agents"][-1] == "net(simulations=16)"


def test_time_decides_the_ladder_once_and_the_reports_command_repeats_its_tables(tmp_path, monkeypatch):
    seconds = {"baseline": 0.002, "heuristic": 0.002, "mcts(simulations=4)": 0.5}
    monkeypatch.setattr(ladder, "trial", lambda experiment, in_process: seconds[experiment.variants[0].agents[0].name])
    said = []
    found = assess(
        "ra(players=2,ra_limit=2)",
        tmp_path / "a",
        ["baseline", "heuristic", "mcts(simulations=4)"],
        workers=0,
        minutes=0.5,
        say=said.append,
    )
    games = found.seats.groupby("agent")["games"].first()
    assert games["heuristic"] > games["mcts(simulations=4)"] and "It will take about" in said[1]
    again = assess(
        "ra(players=2,ra_limit=2)", tmp_path / "a", ["baseline", "heuristic", "mcts(simulations=4)"], workers=0
    )
    assert again.findings == found.findings
    saved, page = (
        json.loads((tmp_path / "a/assessment.json").read_text()),
        (tmp_path / "a/report.html").read_text("utf-8"),
    )
    assert write_report(tmp_path / "a").read_text("utf-8") == page and "The edge at each level" in page
    command = [*shlex.split(saved["command"])[1:-1], str(tmp_path / "b"), "--workers", "0"]
    shown = CliRunner().invoke(app, command, catch_exceptions=False).output
    repeated = json.loads((tmp_path / "b/assessment.json").read_text())
    assert repeated["findings"][0] in shown.splitlines()
    pd.testing.assert_frame_equal(
        *(pd.DataFrame(one["seats"]).set_index(["agent", "seat"]).sort_index() for one in (saved, repeated))
    )


@pytest.mark.parametrize(
    ("game", "rungs"),
    [
        ("ra(players=2)", ["heuristic", "net(simulations=0)", "net(simulations=16)"]),
        ("kuhn_poker", ["random", "ismcts(simulations=32)", "optimal"]),
        ("tic_tac_toe", ["random", "mcts(simulations=32)", "optimal"]),
    ],
)
def test_each_game_gets_the_rungs_that_it_has(tmp_path, game, rungs):
    assert set(assess(game, tmp_path, games=4, workers=0, members=1).ratings.index) == set(rungs)


def test_the_members_share_the_duels(tmp_path):
    found = assess("ra(players=2)", tmp_path, games=8, workers=0, members=2)
    assert found.duels["games"].tolist() == [8, 8]
    for duel in "1", "2", "probe":
        assert "member=1" in (tmp_path / "duels" / f"{duel}-1" / "manifest.json").read_text()


def test_the_network_is_adapted_to_a_variant(tmp_path):
    game = "ra(players=2,ra_limit=3)"
    found = assess(game, tmp_path / "adapted", games=4, workers=0, members=1)
    assert "adapted net(simulations=16)" in found.ratings.index and "was adapted" in found.findings[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": ["heuristic"]}, "two agents or more"),
        ({"agents": ["heuristic", "Heuristic"]}, "on the ladder twice"),
        ({"agents": ["random", "huristic"]}, "did you mean 'heuristic'"),
        ({"games": 0}, "games must be from 1"),
        ({"games": [5, 5]}, "once for each of the 3 agents"),
        ({"games": 5, "minutes": 1}, "give only one"),
        ({"objective": "points"}, "unknown objective"),
        ({"margin": 0}, "margin: should be greater"),
        ({"agents": ["random", "heuristic"], "members": 3}, "none of these agents is a plain net"),
        ({"seed": -1}, "seed: should be greater"),
    ],
)
def test_mistakes_are_found_before_any_game(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        assess("ra", tmp_path / "out", workers=0, **options)
    assert not (tmp_path / "out").exists()

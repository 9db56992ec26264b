"""What a table can support: like conditions, forfeits, repeats, identity, and tables that have been through hands."""

import io
import json
import warnings

import numpy as np
import pandas as pd
import pytest

from durbar.engine import InputError
from durbar.engine.ra.game import Ra
from durbar.experiments import (
    alpha_rank,
    compare_variants,
    fairness,
    game_summary,
    head_to_head,
    load_results,
    point_sources,
    ratings,
    run,
    seat_advantage,
    win_rates,
    write_report,
)
from durbar.experiments.analysis import plots
from durbar.experiments.analysis.checks import DoubtWarning
from durbar.experiments.tournament.config import Stop
from durbar.experiments.tournament.stopping import decide
from durbar.experiments.wording.seats import seat_findings

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a sound table raises no doubt
BOTS = "tests.experiments.bots"
ALL = seat_advantage, fairness, win_rates, ratings, head_to_head, alpha_rank, game_summary, point_sources


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    config = {"game": "ra(players=3)", "agents": ["random", "baseline"], "games": 300}
    return run(config, tmp_path_factory.mktemp("played"), workers=0)


def summary(out):
    return json.loads((out / "summary.json").read_text())["variants"][0]


def rotated(*lineups):
    return [list(lineup[turn:] + lineup[:turn]) for lineup in lineups for turn in range(len(lineup))]


@pytest.fixture
def gauntlet(table, random):
    """Twins `a` and `b`, of whom only `a` also meets the hopeless `c`."""
    seatings = np.tile(rotated("abb", "acc"), (2000, 1))
    scores = random.random(seatings.shape) - 9 * (seatings == "c")
    return table(scores, seatings, np.arange(len(seatings)) // 3)


def test_a_twin_fails_the_sequential_test_whoever_else_it_meets(gauntlet):
    verdict = decide(Stop(agent="a", against="b"), gauntlet)
    assert verdict.outcome == "not_stronger" and abs(verdict.figures["lead"]) < 2  # over all its games, a leads by 33


def test_two_rivals_of_one_champion_compare_through_it(gauntlet):
    assert decide(Stop(agent="b", against="c"), gauntlet).figures["lead"] == pytest.approx(100 / 3, abs=1)


def test_win_rates_against_different_opponents_say_so_and_ratings_allow_for_it(gauntlet):
    with pytest.warns(DoubtWarning, match="different opponents"):
        win_rates(gauntlet)
    twin = ratings(gauntlet, anchor="a").loc["b"]
    assert twin["ci_low"] < 0 < twin["ci_high"]


@pytest.mark.parametrize("analysis", [win_rates, head_to_head, alpha_rank])
def test_agents_that_kept_their_seats_are_not_compared_in_silence(table, analysis):
    with pytest.warns(DoubtWarning, match="Seat and strength are confounded"):
        analysis(table([[1, 0]] * 40 + [[0, 1]] * 10, ["a", "b"]))


def test_a_test_that_the_schedule_cannot_support_is_refused_before_play(tmp_path):
    config = {"game": "ra(players=2)", "agents": ["random", "baseline"], "schedule": "fixed"}
    with pytest.raises(InputError, match="never have the same seats and opponents"):
        run(config | {"stop": {"agent": "random", "against": "baseline"}}, tmp_path / "out", workers=0)
    assert not (tmp_path / "out").exists()


def test_a_forfeit_is_its_makers_loss_in_every_seat_that_it_holds(table):
    """The quitter holds two seats of three, wins a game in two, and forfeits the others from one of its seats."""
    seatings = np.tile(rotated("qqr"), (40, 1))
    first = np.roll(seatings == "r", 1, axis=1)
    quits = (np.arange(120) // 3 % 2 == 1)[:, None]
    results = table(np.where(quits, ~first, first), seatings, np.arange(120) // 3)
    results["status"] = np.where(quits.repeat(3), "forfeit", "finished")
    results["score"] = results["score"].where(results["status"] == "finished")
    rates = win_rates(results)
    assert rates[["win_rate", "forfeits", "games"]].to_numpy().tolist() == [[0.25, 60, 120], [0.5, 0, 120]]
    assert rates["mean_score"].tolist() == [0.5, 0]
    assert head_to_head(results).loc[("q", "r"), "win_share"] == pytest.approx(1 / 3)
    assert ratings(results, anchor="q").loc["r", "rating"] == pytest.approx(400 * np.log10(2), abs=2)
    assert seat_advantage(results)["games"].tolist() == [60] * 3
    assert ratings(results).attrs["forfeits"] == game_summary(results).attrs["forfeits"] == {"q": 60}


def test_a_bot_that_forfeits_fails_the_test_and_the_summary_says_whose_they_were(tmp_path):
    agents = [{"name": "quitter", "spec": f"{BOTS}:Faulty(how=raise,every=2)"}, "random"]
    stop = {"agent": "quitter", "against": "random"}
    results = run({"game": "tic_tac_toe", "agents": agents, "on_fault": "forfeit", "stop": stop}, tmp_path, workers=0)
    whose = f"{(results['status'] == 'forfeit').sum() // 2} by quitter"
    assert summary(tmp_path)["stop"]["outcome"] == "not_stronger"
    assert whose in " ".join(summary(tmp_path)["findings"]) and whose in write_report(tmp_path).read_text("utf-8")


def test_repeated_games_get_a_notice_and_no_verdict(tmp_path):
    agents = [f"{BOTS}:Stubborn(place={place})" for place in (0, 0.5)]
    config = {"game": "connect_four", "agents": agents, "games": 100, "record_actions": 0}
    results = run(config, tmp_path / "a", workers=0)
    for rows in results, results.drop(columns="moves_id"):  # as the first release stored them
        with pytest.warns(DoubtWarning, match="100 games hold only 2 distinct"):
            assert seat_findings(seat_advantage(rows))[0].startswith("No verdict")
    assert "only 2 distinct" in " ".join(summary(tmp_path / "a")["findings"])
    assert "only 2 distinct" in write_report(tmp_path / "a").read_text("utf-8")
    run(config | {"games": 10**6, "stop": {"agent": agents[0], "against": agents[1]}}, tmp_path / "b", workers=0)
    assert summary(tmp_path / "b")["stop"]["outcome"] == "repeats"


@pytest.mark.parametrize("game", ["tic_tac_toe", "kuhn_poker"])
def test_small_games_played_with_variety_are_no_repeats(tmp_path, game):
    assert not seat_advantage(run({"game": game, "agents": ["random"], "games": 600}, tmp_path, 0)).attrs["doubts"]


def test_variants_are_known_by_content(tmp_path):
    def play(name, game, seed=0):
        return run({"game": game, "agents": ["random"], "games": 20, "seed": seed}, tmp_path / name, workers=0)

    path, text, runs = tmp_path / "my.toml", Ra.builtin_components().read_text(), []
    for gold in 3, 30:
        path.write_text(text.replace("gold = 3", f"gold = {gold}"))
        runs.append(play(str(gold), f"ra(components={path})"))
    with pytest.warns(DoubtWarning, match="Different variants are called"):
        assert seat_advantage(pd.concat(runs))["games"].tolist() == [20] * 8
    built_in = play("plain", "ra(track_size=8)", 1)
    assert seat_advantage(pd.concat([runs[0], built_in]))["games"].tolist() == [40] * 4
    assert len(seat_advantage(pd.concat([runs[0].assign(variant="mine"), built_in]))) == 8
    pigs = play("pig", "pig"), play("two", "pig(players=2)", 1)
    assert seat_advantage(pd.concat(pigs))["games"].tolist() == [40, 40]
    with pytest.warns(DoubtWarning, match="pooled by name alone"):
        seat_advantage(pd.concat([built_in, built_in.drop(columns=["variant_id", "agent_id"]).assign(run_id="older")]))
    saved = [pd.read_csv(io.StringIO(rows.to_csv())) for rows in runs]
    with pytest.warns(DoubtWarning, match="Different variants are called"):
        assert seat_advantage(pd.concat(saved))["games"].tolist() == [20] * 8


def test_two_bots_of_one_name_are_kept_apart(tmp_path):
    config = {"game": "ra(players=2)", "games": 100}
    runs = [
        run(config | {"agents": [{"name": "new", "spec": spec}, "baseline"]}, tmp_path / spec, workers=0)
        for spec in ("random", "heuristic")
    ]
    with pytest.warns(DoubtWarning, match="Different agents are called 'new'"):
        pairs = head_to_head(pd.concat(runs)).xs("baseline", level="opponent")
    assert sorted(pairs["win_share"]) == [rows["win"][rows["agent"] == "new"].mean() for rows in runs]


def two_player_games(table, *results):
    """Each result is a winner and a loser, who play 50 times from either seat."""
    seatings = [seating for pair in results for seating in rotated(pair)] * 50
    return table([[1, 0], [0, 1]] * len(results) * 50, seatings, np.arange(len(seatings)) // 2)


def test_agents_that_never_met_are_rated_in_pools(table):
    with pytest.warns(DoubtWarning, match="never met"):
        rated = ratings(two_player_games(table, "ab", "ab", "ba", "cd", "dc"), anchor="b")
    expected = {(1, "a"): 400 * np.log10(2), (1, "b"): 0, (2, "c"): 0, (2, "d"): 0}
    assert rated["rating"].to_dict() == pytest.approx(expected, abs=1)


def test_a_lead_that_no_game_bounds_has_no_bound(table):
    results = two_player_games(table, "ab", "ba", "cd", "dc", "ac", "bd")
    rated = ratings(results, anchor="c")
    assert np.isinf(rated["ci_high"]).to_dict() == {"a": True, "b": True, "c": False, "d": False}
    assert np.isfinite(rated["ci_low"]).all()
    assert np.isinf(ratings(results, anchor="a").loc[["c", "d"], "ci_low"]).all()


@pytest.mark.parametrize("analysis", ALL)
@pytest.mark.parametrize(
    ("query", "column"), [("seat != 0", "seat"), ("seat != 2", "seat"), ("win > 0", "win"), ("score > 20", "score")]
)
def test_filtered_rows_are_noticed(played, analysis, query, column):
    with pytest.raises((InputError, DoubtWarning), match=f"'{column}'"):
        analysis(played.query(query))


def test_games_picked_by_their_winner_are_noticed_and_other_choices_of_games_are_not(played):
    won = played[played["game_id"].isin(played.query("seat == 0 and win > 0")["game_id"])]
    with pytest.warns(DoubtWarning, match="picked by 'win'"):
        seat_advantage(won, warn=False)
    for query in "game_id < 120", "block % 4 < 2", "lineup == lineup.iloc[0]":
        seat_advantage(played.query(query, engine="python"))


@pytest.mark.parametrize("analysis", ALL)
@pytest.mark.parametrize(
    ("column", "cell"),
    [("win", None), ("win", 7), ("score", "#DIV/0!"), ("score", None), ("seat", "x"), ("agent", None), ("status", "?")],
)
def test_a_bad_cell_is_named(played, analysis, column, cell):
    spoilt = played.astype({column: object})
    spoilt.loc[5, column] = cell
    with pytest.raises(InputError, match=f"the column '{column}' .* row 5"):
        analysis(spoilt)


def test_text_in_a_measure_is_named(played):
    spoilt = played.astype({"points_gold": object})
    spoilt.loc[5, "points_gold"] = "n/a"
    with pytest.raises(InputError, match="the column 'points_gold'"):
        point_sources(spoilt)


@pytest.mark.parametrize("analysis", ALL)
def test_a_table_that_went_through_csv_or_came_twice_gives_the_same_figures(played, analysis):
    def figures(rows):
        return analysis(rows).reset_index().sort_values(analysis(played).index.names[0], ignore_index=True)

    shuffled = pd.read_csv(io.StringIO(played.sample(frac=1, random_state=0).to_csv(index=False)))
    pd.testing.assert_frame_equal(figures(shuffled), figures(played), check_dtype=False)
    with pytest.warns(DoubtWarning, match="count once"):
        pd.testing.assert_frame_equal(figures(pd.concat([played, played[:90]])), figures(played))


@pytest.mark.parametrize("sweep", [{"game.players": [2, 4]}, {"game.track_size": [8, 6]}])
def test_a_sweep_loaded_without_its_variants_is_noticed(tmp_path, sweep):
    compare_variants(run({"game": "ra", "agents": ["random"], "games": 20, "sweep": sweep}, tmp_path, workers=0))
    with pytest.warns(DoubtWarning, match="'variant'"):
        seat_advantage(load_results(tmp_path, ["chance_seed", "seat", "win"]))


def test_names_match_exactly_first_stay_distinct_and_carry_no_escape_codes(round_robin, random):
    long = [f"heuristic(price_low={x},patience=0.25,version=1,price_high=1.0)" for x in (0.1, 0.9)]
    results = round_robin(random, dict.fromkeys(["Bot", "bot", "red\x1b[31m", *long], 0), 2, 20)
    assert ratings(results, anchor="bot").loc["bot", "rating"] == 0
    with pytest.raises(InputError, match="could be 'Bot' or 'bot'"):
        ratings(results, anchor="BOT")
    with pytest.raises(InputError, match=r"red\\x1b\[31m"):
        ratings(results, anchor="zzz")
    with warnings.catch_warnings(action="ignore"):
        labels = [label.get_text() for label in plots.win_rates(win_rates(results)).axes[0].get_yticklabels()]
    assert "low=0.1" in labels[3] and "low=0.9" in labels[4] and "\x1b" not in "".join(labels)

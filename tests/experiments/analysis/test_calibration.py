"""The statistics, proved by simulation. `pytest -m "long or not long" -s` on this file prints every figure."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from durbar.experiments.analysis.matchups import head_to_head
from durbar.experiments.analysis.ratings import ELO, ratings
from durbar.experiments.analysis.seats import fairness, seat_advantage
from durbar.experiments.analysis.variants import compare_variants
from durbar.experiments.analysis.win_rates import win_rates
from durbar.experiments.tournament.config import Stop
from durbar.experiments.tournament.stopping import decide, looks

REPEATS = 2000
PIG = np.array([0.28951, 0.26093, 0.23583, 0.21373])  # exact, when all four hold at 20 or on reaching 100
long = pytest.mark.long


def covers(table, truth, low="ci_low", high="ci_high"):
    return (table[low].to_numpy() <= truth) & (truth <= table[high].to_numpy())


def check_coverage(request, hits, blocks):
    rates = np.mean(hits, axis=0)
    print(f"\n{request.node.name}: coverage {np.round(100 * rates, 1)}")
    assert rates.min() >= 0.93
    assert blocks < 200 or rates.max() <= 0.97


def play_pig(random, games):
    banked, mover, turn = np.zeros((games, 4), int), np.zeros(games, int), np.zeros(games, int)
    live = np.arange(games)
    while len(live):
        die = random.integers(1, 7, len(live))
        turn[live] = np.where(die == 1, 0, turn[live] + die)
        won = banked[live, mover[live]] + turn[live] >= 100
        done = live[(die == 1) | (turn[live] >= 20) | won]
        banked[done, mover[done]] += turn[done]
        turn[done], mover[done] = 0, (mover[done] + 1) % 4
        live = live[~won]
    return banked


def tied_and_correlated(random, blocks, bonus):
    """Scores of 0 to 2 plus a seat's bonus, so with many ties. Blocks of 1 to 4 games mostly share their luck."""
    block = np.repeat(np.arange(blocks), random.integers(1, 5, blocks))
    own, common = random.integers(0, 3, (len(block), 3)), random.integers(0, 3, (blocks, 3))
    return np.where(random.random(own.shape) < 0.8, common[block], own) + bonus, block


@pytest.mark.parametrize("blocks", [pytest.param(10, marks=long), pytest.param(50, marks=long), 200])
def test_seat_intervals_cover_pigs_exact_odds(request, table, random, blocks):
    games = play_pig(random, REPEATS * blocks).reshape(REPEATS, blocks, 4)
    hits = [covers(seat_advantage(table(scores).drop(columns=["score", "rank"])), PIG) for scores in games]
    check_coverage(request, hits, blocks)


@pytest.mark.parametrize("blocks", [*(pytest.param(n, marks=long) for n in (3, 10, 50, 1000)), 200])
def test_seat_intervals_cover_with_ties_and_correlated_blocks(request, table, random, blocks):
    bonus = np.array([1, 0, 0])
    truth = table(np.array(list(itertools.product(range(3), repeat=3))) + bonus).groupby("seat")
    win, score, rank = (truth[name].mean().to_numpy() for name in ("win", "score", "rank"))
    hits = []
    for _ in range(REPEATS):
        scores, block = tied_and_correlated(random, blocks, bonus)
        seats = seat_advantage(table(scores, blocks=block))
        others = covers(seats, score, "score_low", "score_high"), covers(seats, rank, "rank_low", "rank_high")
        hits.append(np.concatenate([covers(seats, win), *others]))
    check_coverage(request, hits, blocks)


@long
@pytest.mark.parametrize("blocks", [10, 50, 200])
def test_a_fair_game_is_called_unfair_one_time_in_twenty(table, random, blocks):
    alarms = []
    for _ in range(REPEATS):
        scores, block = tied_and_correlated(random, blocks, 0)
        line = fairness(table(scores, blocks=block)).iloc[0]
        alarms.append((line["p_value"] < 0.05, line["ci_low"] > 0))
    rate, gap_rate = np.mean(alarms, axis=0)
    print(f"\n{blocks} blocks: called unfair {rate:.1%}; the gap's interval excludes zero {gap_rate:.1%}")
    assert (0.035 if blocks >= 200 else 0) <= rate <= 0.065
    assert gap_rate <= 0.065


@pytest.mark.parametrize("rare", [4, 7, 12])
def test_a_rare_value_that_never_won_is_tested_as_independent_games_would_be(table, random, rare):
    results = table(random.random((500, 4)))
    losers = results[results["win"] == 0].drop_duplicates("game_id").index[:rare]
    found = win_rates(results.assign(is_rare=results.index.isin(losers)), of="is_rare")
    pearson = stats.chisquare([0, rare], [rare / 4, 3 * rare / 4]).pvalue
    assert found["p_value"].iloc[0] == pytest.approx(pearson, rel=0.05)


@long
@pytest.mark.parametrize("cycles", [3, 50])
def test_agent_intervals_cover_a_luce_models_truth(request, round_robin, random, cycles):
    strengths, hits = {"a": 0.7, "b": 0.0}, []
    odds, seats_of_a = np.exp(0.7), np.array([1] * 4 + [2] * 6 + [3] * 4)  # the 14 mixed seatings of four
    share_of_a = seats_of_a * odds / (seats_of_a * odds + 4 - seats_of_a)
    rates = np.array([share_of_a.sum(), (1 - share_of_a).sum()]) / 28
    for _ in range(REPEATS):
        results = round_robin(random, strengths, 4, cycles, shared=0.5)
        by_agent = covers(win_rates(results.drop(columns=["score", "rank"])), rates)
        pair = covers(head_to_head(results), odds / (1 + odds))[0]
        hits.append([*by_agent, pair, covers(ratings(results).loc[["a"]], 0.35 * ELO)[0]])
    check_coverage(request, hits, 4 * cycles)


@long
def test_intervals_for_a_change_cover_on_common_seeds(request, table, random):
    hits = []
    for _ in range(REPEATS):
        luck = random.gumbel(size=(200, 2))
        both = pd.concat([table(luck, variant="old"), table(luck + [1, 0], variant="new")])  # noqa: RUF005
        hits.append(covers(compare_variants(both), 100 * (np.e / (1 + np.e) - 0.5))[:1])
    check_coverage(request, hits, 200)


def play_until(stop, results, players, cycle=1):
    for games in looks(len(results) // players, cycle):
        if verdict := decide(stop, so_far := results.iloc[: games * players]):
            return verdict, so_far
    raise AssertionError("the rule never stopped")


@long
def test_stopping_at_a_precision_keeps_the_error_rates(request, table, random):
    hits, alarms = [], []
    for _ in range(REPEATS):
        _, played = play_until(Stop(precision=6), table(random.random((600, 4))), 4)
        seats = seat_advantage(played)
        hits.append(covers(seats, 0.25))
        alarms.append(seats["p_value"].iloc[0] < 0.05)
    print(f"\ncalled unfair after stopping: {np.mean(alarms):.1%}")
    check_coverage(request, hits, 200)
    assert 0.035 <= np.mean(alarms) <= 0.065


@long
@pytest.mark.parametrize(("lead", "mistake"), [(0, "stronger"), (10, "not_stronger")])
def test_the_sequential_test_keeps_its_error_rates(round_robin, random, lead, mistake):
    stop, strength = Stop(agent="a", against="b", bounds=(0, 10)), np.log((100 + lead) / (100 - lead))
    verdicts, games = [], []
    for _ in range(REPEATS // 2):
        verdict, played = play_until(stop, round_robin(random, {"a": strength, "b": 0}, 2, 4000, shared=0.5), 2, 2)
        verdicts.append(verdict.outcome)
        games.append(len(played) // 2)
    rate = verdicts.count(mistake) / len(verdicts)
    print(f"\ntrue lead {lead}: wrong {rate:.1%}, after {np.mean(games):.0f} games on average")
    assert 0.01 <= rate <= 0.05

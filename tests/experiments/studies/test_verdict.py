"""Verdicts on simulated ladders, whose true win rates are known. `-m "long or not long" -s` prints the error rates."""

from collections import Counter

import numpy as np
import pytest

from durbar.experiments.studies.rungs import Rung, Scale, Solution
from durbar.experiments.studies.telling import Telling
from durbar.experiments.studies.verdict import Verdict

NAMES = "Yellow", "Blue", "Green", "Purple"
MARGIN = 0.02
MOST_GAMES = 400_000  # at which a simulated user gives up


def scale(seats):
    return Scale("wins", (0, 1), list(range(seats)))


def played(random, odds, games):
    return np.eye(len(odds))[random.choice(len(odds), games, p=odds)]


def verdicts_on(rates, games, repeats=40, **options):
    random = np.random.default_rng(3)
    for _ in range(repeats):
        rungs = [
            Rung(f"bot{step}", scale(len(odds)), [played(random, odds, count)])
            for step, (odds, count) in enumerate(zip(rates, games, strict=True))
        ]
        yield Verdict(rungs, MARGIN, **options)


def blue_ahead(edge):
    """Blue wins `edge` more than an even share, and the others share the loss."""
    return 0.25 + np.array([-1, 3, -1, -1]) * edge / 3


def verdicts(edges, games=(20_000, 6000, 4000), repeats=40, **options):
    return verdicts_on(list(map(blue_ahead, edges)), games, repeats, **options)


def followed(random, rates, games):
    """A study that goes on for as long as its verdict advises. `rates` are by rung, member and seat."""
    outcomes = [[np.zeros((0, len(odds))) for odds in members] for members in rates]
    while True:
        for have, members in zip(outcomes, rates, strict=True):
            each = -(-games // len(members))
            have[:] = [
                np.vstack([old, played(random, odds, each - len(old))]) for old, odds in zip(have, members, strict=True)
            ]
        verdict = Verdict(
            [Rung(f"bot{step}", scale(len(rates[0][0])), list(own)) for step, own in enumerate(outcomes)], MARGIN
        )
        if not games < verdict.games_needed <= MOST_GAMES:
            return verdict
        games = verdict.games_needed


@pytest.mark.parametrize(
    ("edges", "kind"),
    [
        ((0.08, 0.08, 0.08), "holds"),
        ((0.03, 0.08, 0.13), "grows"),
        ((0.12, 0.06, 0), "fades"),
        ((0.12, 0, 0), "one bot"),
        ((0, 0.12, 0), "one bot"),
        ((0.12, 0, 0.12), "some bots"),
        ((0.08, 0, -0.08), "changes sides"),
    ],
)
def test_each_truth_gets_its_verdict_nine_times_in_ten(edges, kind):
    kinds = Counter(verdict.kind for verdict in verdicts(edges))
    assert kinds[kind] >= 36, kinds
    told = next(Telling(verdict, NAMES).skill() for verdict in verdicts(edges) if verdict.kind == kind)
    assert kind in told and "Blue" in told


def test_a_steady_edge_is_seldom_given_a_trend_or_to_some_bots_even_on_few_games():
    kinds = Counter(verdict.kind for verdict in verdicts((0.1, 0.1, 0.1), (600, 300, 150), 200))
    assert kinds["holds"] + kinds["undecided"] >= 0.95 * 200, kinds


def test_pigs_steady_edge_is_not_said_to_be_absent_where_games_are_few():
    kinds = Counter(verdict.kind for verdict in verdicts_on([[0.53, 0.47]] * 3, (10_000, 1200, 300), 100))
    assert kinds["one bot"] + kinds["some bots"] <= 2 and kinds["undecided"] >= 80, kinds


@pytest.mark.parametrize("top", [0, 0.007])
def test_a_weak_bots_handicap_fades_though_stronger_ones_lean_a_little_the_other_way(top):
    """As in Ra."""
    kinds = Counter(verdict.kind for verdict in verdicts((-0.024, 0.011, top), (80_000, 16_000, 4000), 100))
    assert kinds["fades"] >= 80 and kinds["fades"] + kinds["undecided"] >= 98, kinds


def test_a_reversal_is_seen_though_the_top_rung_has_few_games():
    kinds = Counter(verdict.kind for verdict in verdicts((-0.06, 0.04, 0.04), (6000, 6000, 400)))
    assert kinds["changes sides"] >= 24, kinds


def test_seats_that_tie_at_the_top_are_told_apart_by_the_whole_ladder():
    """As in Maharaja: Yellow draws level with Blue, and Purple with Green, but no leader is ever overtaken."""
    rates = [0.11, 0.74, 0.13, 0.02], [0.32, 0.42, 0.18, 0.08], [0.37, 0.37, 0.13, 0.13]
    found = Counter((verdict.kind, verdict.seats) for verdict in verdicts_on(rates, (8000, 2600, 650)))
    assert found["fades", (1, 3)] >= 36, found


def test_a_favourite_that_was_an_underdog_changes_sides_though_the_networks_differ_on_its_lead(random):
    """As in Maharaja."""
    weak = Rung("heuristic", scale(4), [played(random, [0.11, 0.74, 0.13, 0.02], 8000)])
    members = [played(random, [yellow, 0.78 - yellow, 0.07, 0.15], 2000) for yellow in (0.42, 0.45, 0.5, 0.56)]
    verdict = Verdict([weak, Rung("net", scale(4), members)], MARGIN)
    assert verdict.top.edge(0, 1).interval()[0] < 0 and (verdict.kind, verdict.reversal[0]) == ("changes sides", (0, 1))


def test_the_answer_names_the_strongest_players_favourite_and_every_seat():
    rates = [0.11, 0.74, 0.13, 0.02], [0.45, 0.3, 0.07, 0.18]
    (verdict,) = verdicts_on(rates, (5000, 5000), 1)
    answer = Telling(verdict, NAMES).answer()
    assert verdict.favoured == 0 and verdict.kind == "changes sides"
    assert answer.startswith("With the strongest, bot1, Yellow is favoured") and all(name in answer for name in NAMES)


def test_an_edge_that_falls_and_rises_again_is_said_to():
    (dipping,) = verdicts((0.15, 0.04, 0.12), repeats=1)
    assert dipping.kind == "holds"
    assert Telling(dipping, NAMES).course().endswith("it falls from bot0 to bot1 and rises from bot1 to bot2.")


def test_nothing_is_claimed_of_skill_where_the_rungs_cannot_be_told_apart():
    for verdict in verdicts((0.09, 0.09, 0.09), repeats=5, skills_differ=False):
        assert (verdict.kind, verdict.favoured) == ("undecided", 1)
        assert "every level" not in Telling(verdict, NAMES).skill()


def test_an_edge_that_only_perfect_play_shows_is_the_games(random):
    weak = [Rung(name, scale(2), [played(random, [0.5, 0.5], 4000)]) for name in ("random", "mcts")]
    solved = Rung("optimal", scale(2), [played(random, [0.5, 0.5], 10)], Solution(np.array([0.4, 0.6]), 0.0))
    verdict = Verdict([*weak, solved], MARGIN)
    assert (verdict.kind, verdict.favoured) == ("grows", 1)


def test_networks_that_disagree_widen_the_interval_and_ask_for_more_of_them(random):
    members = [played(random, [rate, 1 - rate], 5000) for rate in (0.46, 0.53, 0.6)]
    weak = Rung("random", scale(2), [played(random, [0.5, 0.5], 20_000)])
    verdict = Verdict([weak, Rung("net", scale(2), members)], MARGIN)
    assert verdict.favoured is None and verdict.needs_members and verdict.games_needed == 0
    assert Telling(verdict, NAMES).members().startswith("The answer depends on the player")
    assert Verdict([weak, Rung("net", scale(2), [np.vstack(members)])], MARGIN).favoured == 0


def test_a_trend_is_told_with_a_change_that_shows_it():
    fading = [one for one in verdicts((0.06, 0, 0), (40_000, 40_000, 600)) if one.kind == "fades"]
    loose = [one for one in fading if not one.change(0, 2).is_clear]
    assert loose and all(Telling(one, NAMES).course().startswith("From the weakest to bot1,") for one in loose)


def test_networks_that_differ_by_less_than_the_margin_give_one_answer(random):
    members = [played(random, [rate, 1 - rate], 20_000) for rate in (0.01, 0.015, 0.025)]
    weak = Rung("random", scale(2), [played(random, [0.5, 0.5], 2000)])
    verdict = Verdict([weak, Rung("net", scale(2), members)], MARGIN)
    assert verdict.members_disagree and verdict.favoured == 1 and Telling(verdict, NAMES).members() == ""


def test_the_games_that_an_undecided_verdict_asks_for_mostly_settle_it():
    asked = [one.games_needed for one in verdicts((0.08,) * 3, (8000, 4000, 100)) if one.kind == "undecided"]
    assert len(asked) > 20
    settled = Counter(verdict.kind for verdict in verdicts((0.08,) * 3, (8000, 4000, int(np.median(asked)))))
    assert settled["holds"] >= 32, settled


REPEATS = pytest.mark.parametrize("repeats", [40, pytest.param(1000, marks=pytest.mark.long)])
SEATS = pytest.mark.parametrize("seats", [2, 4])


def at_most(share, count, repeats):
    """With two standard errors for the simulation's own noise."""
    return count <= share * repeats + 2 * np.sqrt(share * (1 - share) * repeats)


@REPEATS
@SEATS
def test_a_fair_game_is_seldom_called_unfair_and_mostly_called_fair(random, seats, repeats):
    found = [followed(random, [[[1 / seats] * seats]] * 3, 300) for _ in range(repeats)]
    unfair = sum(one.kind not in ("fair", "undecided") for one in found)
    fair = sum(one.kind == "fair" for one in found)
    print(f"\n{seats} even seats: unfair {unfair / repeats:.1%}, fair {fair / repeats:.1%}")
    assert at_most(0.05, unfair, repeats) and at_most(0.1, repeats - fair, repeats)


@REPEATS
@SEATS
def test_a_game_at_the_margin_is_seldom_called_fair(random, seats, repeats):
    """Only the strongest rung is uneven, which is the hardest case."""
    even, uneven = [1 / seats] * seats, [0.52, 0.48] if seats == 2 else blue_ahead(MARGIN)
    fair = sum(followed(random, [[even], [even], [uneven]], 300).kind == "fair" for _ in range(repeats))
    print(f"\n{seats} seats at the margin: fair {fair / repeats:.1%}")
    assert at_most(0.05, fair, repeats)


@REPEATS
@SEATS
@pytest.mark.parametrize("spread", [0.01, 0.03])
def test_intervals_cover_the_mean_of_networks_that_differ(random, spread, seats, repeats):
    missed = unfair = 0
    for _ in range(repeats):
        leanings = random.normal(0, spread, (3, seats))
        members = 1 / seats + leanings - leanings.mean(axis=1, keepdims=True)
        verdict = followed(random, [[[1 / seats] * seats], members], 3000)
        low, high = verdict.top.value(0).interval(verdict.level)
        missed += not low <= 1 / seats <= high
        unfair += verdict.kind not in ("fair", "undecided")
    print(f"\n{seats} seats, spread {spread:.0%}: covered {1 - missed / repeats:.1%}, unfair {unfair / repeats:.1%}")
    assert at_most(0.05, missed, repeats) and at_most(0.05, unfair, repeats)

"""Verdicts on simulated ladders, whose true win rates are known."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from durbar.experiments.studies.verdict import Rung, judge

NAMES = "Yellow", "Blue", "Green", "Purple"


def verdicts_on(rates, games, repeats=100, **options):
    random = np.random.default_rng(3)
    for _ in range(repeats):
        rungs = []
        for step, (odds, count) in enumerate(zip(rates, games, strict=True)):
            wins = random.multinomial(1, odds, count).astype(float)
            rungs.append(Rung(f"bot{step}", 100.0 * step, wins, chisquare(wins.sum(axis=0)).pvalue))
        yield judge(rungs, NAMES, **options)


def verdicts(edges, games=(20_000, 6000, 4000), repeats=100, **options):
    """Blue wins `edge` more than an even share at each rung, and the others share the loss."""
    return verdicts_on([0.25 + np.array([-1, 3, -1, -1]) * edge / 3 for edge in edges], games, repeats, **options)


@pytest.mark.parametrize(
    ("edges", "kind"),
    [
        ((0, 0, 0), "fair"),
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
    assert kinds[kind] >= 90, kinds


def test_a_steady_edge_is_seldom_given_a_trend_even_on_few_games():
    kinds = Counter(verdict.kind for verdict in verdicts((0.1, 0.1, 0.1), (600, 300, 150), 400))
    assert kinds["holds"] + kinds["undecided"] >= 0.95 * 400, kinds


def test_a_weak_bots_handicap_that_stronger_ones_lack_is_never_said_to_grow():
    """As in Ra, where a middling agent also leans a little the other way."""
    kinds = Counter(verdict.kind for verdict in verdicts((-0.028, 0.011, 0), (40_000, 12_000, 4000), 60))
    assert set(kinds) <= {"fades", "one bot", "changes sides", "undecided"} and kinds["fades"] >= 30, kinds


def test_a_reversal_is_seen_though_the_top_rung_has_few_games():
    kinds = Counter(verdict.kind for verdict in verdicts((-0.06, 0.04, 0.04), (6000, 6000, 400), 40))
    assert kinds["changes sides"] >= 24, kinds


def test_seats_that_tie_at_the_top_are_told_apart_by_the_whole_ladder():
    """As in Maharaja: Yellow draws level with Blue, and Purple with Green, but no leader is ever overtaken."""
    rates = [0.11, 0.74, 0.13, 0.02], [0.32, 0.42, 0.18, 0.08], [0.37, 0.37, 0.13, 0.13]
    found = Counter((verdict.kind, verdict.seats) for verdict in verdicts_on(rates, (8000, 2600, 650)))
    assert found["fades", (1, 3)] >= 90, found


def test_no_line_is_drawn_through_an_edge_that_falls_and_rises_again():
    (dipping,), (falling,) = (verdicts(edges, repeats=1) for edges in [(0.15, 0.04, 0.12), (0.15, 0.1, 0.05)])
    assert dipping.kind == "holds"
    assert dipping.course.endswith("it falls from bot0 to bot1 and rises from bot1 to bot2.")
    assert falling.course.startswith("On a line fitted")


def test_agents_of_like_strength_show_no_trend_in_skill():
    assert {verdict.kind for verdict in verdicts((0.04, 0.09, 0.14), repeats=20, skills_differ=False)} == {"holds"}


def test_the_games_that_an_undecided_verdict_asks_for_mostly_settle_it():
    asked = [verdict.more_games for verdict in verdicts((0.08,) * 3, (8000, 4000, 100)) if verdict.kind == "undecided"]
    assert len(asked) > 50
    settled = Counter(verdict.kind for verdict in verdicts((0.08,) * 3, (8000, 4000, 100 + int(np.median(asked)))))
    assert settled["holds"] >= 80, settled

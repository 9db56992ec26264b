"""Holding a game's log and its Points to account. A ledger reads only the log, and must always match the position."""

import random
import re

import pytest

from durbar.engine import load_position
from durbar.engine.games import any_game
from durbar.engine.loading.positions import table_of
from tests.playing import decision_near, random_action

SEEDS = [pytest.param(range(1), id="quick"), pytest.param(range(1, 25), id="many", marks=pytest.mark.long)]


class Ledger:
    """`ENTRIES` maps each sentence's pattern to the method that books it, or to None if it changes nothing."""

    ENTRIES = {}  # noqa: RUF012

    def __init__(self, state):
        self.books = self.read_off(state)

    def book(self, sentence):
        for pattern, method in self.ENTRIES.items():
            if found := re.fullmatch(pattern, sentence):
                return method and getattr(self, method)(*found.groups())
        pytest.fail(f"the ledger cannot read {sentence!r}")


def audit(ledger_type, state, actions=None, seed=0):
    """Play those actions, or else at random to the end. Returns every sentence."""
    game, ledger, rng, sentences = any_game(state.get_game()), ledger_type(state), random.Random(seed), []
    actions = iter(actions or ())
    while not state.is_terminal():
        scores = state.scores()
        said, told = game.play_aloud(state, next(actions, random_action(state, rng)))
        ledger.hear(said)
        for sentence in told:
            ledger.book(sentence)
        assert ledger.books == ledger.read_off(state), (said, told)
        assert "_" not in " ".join([said, *told, game.prompt(state)])
        if scores != state.scores():
            assert_points_add_up(state)
        sentences += told
    assert_points_add_up(state)
    return sentences


def audit_whole_and_reopened(ledger_type, game, seeds):
    for seed in seeds:
        audit(ledger_type, game.new_initial_state(), seed=seed)
        audit(ledger_type, load_position(table_of(decision_near(game, 0.3 + seed % 6 / 10, seed))), seed=seed)


def aid(state, title):
    return next(aid for aid in any_game(state.get_game()).aids(state) if aid.title == title)


def assert_points_add_up(state):
    """Both as they stand and, in brackets, as they would change."""
    points = aid(state, "Points")
    for name, score in zip(any_game(state.get_game()).seat_names, state.scores(), strict=True):
        cells = [str(row[points.columns.index(name)]) for row in points.rows]
        numbers = [[*map(float, re.findall(r"[-+]?[\d.]+", cell)), 0, 0][:2] for cell in cells]
        *parts, total = numbers
        assert points.rows[-1][0] == "Score" and total[0] == score
        assert [sum(column) for column in zip(*parts, strict=True)] == total, (name, points.rows)

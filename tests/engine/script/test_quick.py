"""The quick loops play the games that the plain ones do, and search sees only what its seat does."""

from collections import Counter
from itertools import islice

import pytest
from scipy.stats import chisquare

from durbar.agents.kinds.builtin import RandomAgent
from durbar.agents.playing.referee import referee
from durbar.agents.registry import load_agent
from durbar.engine import InputError
from durbar.engine.games import AnyGame, any_game
from durbar.engine.script.quick import SPAN, stream
from tests.engine.scripting import CUSTOMS, DUEL, NO_THANKS, ROLLED_ONES, TRICKS, after, example, written


class SlowRandom(RandomAgent):
    """Takes the plain loop."""


@pytest.mark.parametrize("spec", [NO_THANKS, ROLLED_ONES, TRICKS, f"{CUSTOMS}(teams=true,head_start_1=2)"])
def test_random_games_and_their_traces_are_those_of_the_plain_loop(spec):
    game = example(spec)
    for seed in range(10):
        seeds = [seed * 9 + seat for seat in range(game.num_players())]
        quick, plain = (
            referee(game, [kind(game, {})] * len(seeds), seed, seeds, lambda seat, move: None)
            for kind in (RandomAgent, SlowRandom)
        )
        assert quick == plain
        assert any_game(game).trace(quick.actions) == AnyGame.trace(any_game(game), quick.actions)


def test_streams_from_neighbouring_seeds_are_even_and_unrelated():
    """The first two dice of each of two streams, whose 1,296 combinations should be equally likely."""
    dice = [[number * 6 // SPAN for number in islice(stream(seed), 2)] for seed in range(40_000)]
    counts = Counter((*one, *other) for one, other in zip(dice[::2], dice[1::2], strict=True))
    assert len(counts) == 6**4 and chisquare(list(counts.values())).pvalue > 0.001


def test_a_search_that_would_see_the_hands_is_refused():
    with pytest.raises(InputError, match="would see the hidden information"):
        load_agent("mcts", example(TRICKS))


def test_ismcts_draws_worlds_by_their_true_odds_and_alike_from_either_truth():
    """Seat 1 holds two 1s, and has spied a 1 in seat 0's left crate. Of the 17 crates left, one is a 1."""
    game, moves = example(f"{CUSTOMS}(players=2)"), ["bribe 0", "bribe 2", "spy", "spy", "seat 0 left"]
    moves += ["seal", "seal"]
    truths = [after(game, 1, right, "search", 1, 1, "search", *moves, "bribe 0") for right in (4, -3)]
    drawn = []
    for state in truths:
        worlds = list(islice(load_agent("ismcts", game).bot(1, 0).worlds(state), 700))
        assert {world.information_state_string(1) for world in worlds} == {state.information_state_string(1)}
        drawn.append(Counter(world.script.crates[0]["right"].value for world in worlds))
    assert drawn[0] == drawn[1]
    assert [drawn[0][value] / 700 for value in (-3, 1, 2, 3, 4)] == pytest.approx(
        [4 / 17, 1 / 17, 4 / 17, 4 / 17, 4 / 17], abs=0.13
    )


def test_optimal_solves_a_script(tmp_path):
    """Folding always loses, so seat 1 calls, and the higher card wins."""
    assert load_agent("optimal", written(tmp_path, DUEL)).solution.facts.wins == pytest.approx([0.5, 0.5], abs=0.01)

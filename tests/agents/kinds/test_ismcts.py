import random
from collections import Counter
from itertools import islice
from pathlib import Path

import pytest

from durbar.agents import make_agent
from durbar.agents.kinds.ismcts import SOUND_RESAMPLERS
from durbar.agents.searches.worlds import Worlds, remember
from durbar.engine import InputError, load_game
from durbar.engine.games import any_game, playable
from tests.playing import decision_near, replayed

EXAMPLE = Path(__file__).parents[3] / "examples/tricks"


def game_of(spec):
    return playable(spec, folders=[EXAMPLE]).game


def worlds(state, seed=0):
    seat, look = state.current_player(), any_game(state.get_game()).seen_by
    return Worlds(state.get_game(), seat, look, seed).sample(remember(state, seat, look), random.Random(seed))


def posterior(state):
    """By walking the whole tree, with every other seat moving at random."""
    seat, depth, found = state.current_player(), len(state.history()), Counter()

    def walk(node, weight):
        if len(node.history()) == depth or node.is_terminal():
            if node.current_player() == seat and node.information_state_string() == state.information_state_string():
                found[tuple(node.history())] = weight
            return
        actions = node.legal_actions()
        for action, odds in (
            node.chance_outcomes() if node.is_chance_node() else [(a, 1 / len(actions)) for a in actions]
        ):
            walk(node.child(action), weight * odds)

    walk(state.get_game().new_initial_state(), 1.0)
    return {history: weight / found.total() for history, weight in found.items()}


@pytest.mark.parametrize(
    ("spec", "history", "size"),
    [
        ("kuhn_poker", [1, 2], 2),
        ("kuhn_poker(players=3)", [1, 2, 0, 0, 1], 6),
        ("leduc_poker", [0, 3, 2], 5),
        ("leduc_poker", [0, 3, 1, 1, 4, 2], 4),
        ("leduc_poker(suit_isomorphism=true)", [0, 1, 1, 1, 2], 3),  # unequal odds: one each of two ranks, two of one
        ("liars_dice(dice_sides=3,numdice=2)", [0, 1, 2, 2, 0], 9),
        ("goofspiel(num_cards=4,imp_info=true,points_order=descending)", [2, 0], 2),  # a hidden bid that lost
    ],
)
def test_the_sampler_draws_from_the_exact_posterior(spec, history, size):
    state = replayed(game_of(spec), history)
    exact, drawn = posterior(state), Counter(tuple(world.history()) for world in islice(worlds(state), 6000))
    assert set(drawn) == set(exact) and len(exact) == size
    assert sum(abs(drawn[one] / 6000 - exact[one]) for one in exact) / 2 < 0.05


def test_the_sampler_keeps_what_was_played_and_who_could_not_follow_suit():
    # Seat 0 holds 1C 2C 3C and seat 1 holds 1H 2H 1S. Seat 0 leads 1C, and seat 1 throws 1H, so it has no clubs.
    state = replayed(game_of("tricks:Tricks(players=2,cards=3)"), [0, 6, 1, 7, 2, 12, 0, 6])
    held = Counter(card for world in islice(worlds(state), 3000) for card in world.hand(1))
    assert set(held) == set(range(7, 18))
    assert all(count / 3000 == pytest.approx(2 / 11, abs=0.08) for count in held.values())


@pytest.mark.parametrize(
    "spec",
    [
        "tricks:Tricks",
        "python_kuhn_poker",
        "liars_dice",
        "phantom_ttt",
        "goofspiel(num_cards=5,imp_info=true)",
        "leduc_poker",
        "oh_hell(num_tricks_fixed=3)",
    ],
)
def test_the_move_depends_only_on_the_seats_own_information(spec):
    game, twins = game_of(spec), 0
    for share in 0.4, 0.7:
        state = decision_near(game, share)
        others = {tuple(world.history()): world for world in islice(worlds(state, seed=9), 0, 57, 19)}
        twins += len(set(others) - {tuple(state.history())})
        bots = (make_agent("ismcts(simulations=20)", game, state.current_player(), seed=5) for _ in range(9))
        answers = [bot.step_with_policy(world) for bot, world in zip(bots, [state, *others.values()], strict=False)]
        assert all(answer == answers[0] for answer in answers)
    assert twins


def test_a_sampler_that_has_followed_the_game_answers_as_a_new_one_does():
    game = game_of("tricks:Tricks")
    look, history = any_game(game).seen_by, decision_near(game, 0.8).history()
    kept, state = Worlds(game, 1, look, seed=3), game.new_initial_state()
    for action in history:
        if state.current_player() == 1:
            memory = remember(state, 1, look)
            for _ in range(2):
                drawn = [next(one.sample(memory, random.Random(1))) for one in (kept, Worlds(game, 1, look, seed=3))]
                assert drawn[0].history() == drawn[1].history()
        state.apply_action(action)


def test_a_hand_that_is_shown_only_after_the_deal_is_found(monkeypatch):
    game = game_of("tricks:Tricks(players=2,cards=8)")  # one deal in 43,758 gives that hand
    state = decision_near(game, 0.7)
    shown = type(state).information_state_string
    late = lambda self, seat: shown(self, seat) * (len(self.dealt) == 16)  # noqa: E731
    monkeypatch.setattr(type(state), "information_state_string", late)
    assert next(worlds(state)).hand(state.current_player()) == state.hand(state.current_player())


def test_it_calls_with_the_best_card_and_folds_the_worst():
    for spec in "kuhn_poker", "python_kuhn_poker":
        game = game_of(spec)
        assert [make_agent("ismcts", game, 1).step(replayed(game, [1, card, 1])) for card in (0, 2)] == [0, 1]


def test_a_games_own_resampler_is_used(monkeypatch):
    game, asked = game_of("tricks:Tricks"), []
    state, bot = decision_near(game, 0.5), make_agent("ismcts(simulations=5)", game)
    own = lambda self, player, sampler: asked.append((player, 0 <= sampler() < 1)) or self.clone()  # noqa: E731
    monkeypatch.setattr(type(state), "resample_from_infostate", own, raising=False)
    bot.step(state)
    assert asked == [(state.current_player(), True)] * 6


@pytest.mark.parametrize(
    "spec",
    [f"{name}(players={players})" for name, counts in SOUND_RESAMPLERS.items() for players in counts]
    + ["leduc_poker(suit_isomorphism=true)"],  # for which OpenSpiel's own is wrong
)
def test_the_worlds_that_it_searches_in_a_stock_game_follow_the_exact_posterior(spec):
    game = game_of(spec)
    first_turn = game.new_initial_state()
    while first_turn.is_chance_node():
        first_turn.apply_action(first_turn.legal_actions()[0])
    for state in first_turn, decision_near(game, 0.7):
        exact, bot = posterior(state), make_agent("ismcts", game, state.current_player())
        drawn = Counter(tuple(world.history()) for world in islice(bot.worlds(state), 4000))
        assert set(drawn) == set(exact)
        assert sum(abs(drawn[one] / 4000 - exact[one]) for one in exact) / 2 < 0.06


THREE_HANDED = "universal_poker(numPlayers=3,blind=100 50 0,stack=1200 1200 1200,firstPlayer=1 1 1 1)"


@pytest.mark.parametrize("spec", ["hearts(pass_cards=false)", "colored_trails", THREE_HANDED])
def test_it_plays_the_games_whose_own_resamplers_fail(spec):
    state = load_game(spec).new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[-1])
    assert make_agent("ismcts(simulations=3)", state.get_game()).step(state) in state.legal_actions()


def test_what_it_cannot_play_is_refused():
    for spec, message in ("goofspiel", "needs turns"), ("tarok", "no chance nodes"), ("hearts", "pass_cards=false"):
        with pytest.raises(InputError, match=message):
            make_agent("ismcts", load_game(spec))

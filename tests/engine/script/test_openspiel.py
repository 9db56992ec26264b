"""A script's rules, as OpenSpiel sees them."""

import copy
import pickle

import pyspiel
import pytest
from open_spiel.python.algorithms import get_all_states

from durbar.engine import InputError, register
from durbar.engine.games import any_game
from tests.engine.scripting import CUSTOMS, DUEL, EXAMPLES, NO_THANKS, ROLLED_ONES, TRICKS, after, example, written
from tests.playing import random_game, replayed

ALL = [NO_THANKS, ROLLED_ONES, TRICKS, CUSTOMS]


@pytest.mark.parametrize("spec", ALL)
def test_it_passes_openspiels_own_test(spec):
    pyspiel.random_sim_test(example(spec), num_sims=1, serialize=False, verbose=False)


def test_three_examples_are_under_50_lines():
    assert all(len((EXAMPLES / f"{spec.partition(':')[0]}.py").read_text().splitlines()) < 50 for spec in ALL[:3])


def test_no_thanks_is_scored_by_its_rulebook_and_the_lowest_wins():
    for seed in range(5):
        *_, end = random_game(example(NO_THANKS), seed)
        runs = [sum(card for card in own if card - 1 not in own) for own in end.script.cards]
        scores = [points - chips + 11 for points, chips in zip(runs, end.script.purses, strict=True)]
        assert end.scores() == scores and sum(map(len, end.script.cards)) == 24
        assert [value > 0 for value in end.returns()] == [score == min(scores) for score in scores]


def test_a_head_start_helps_whichever_way_points_count():
    assert example(f"{NO_THANKS}(head_start_1=5)").new_initial_state().scores() == [0, -5, 0, 0]
    assert example(f"{ROLLED_ONES}(HEAD_START_0=3)").new_initial_state().scores() == [3, 0]
    with pytest.raises(InputError, match="2 players have seats 0 to 1"):
        example(f"{ROLLED_ONES}(head_start_2=3)")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [("chps=3", "did you mean 'chips'"), ("chips=many", "chips: should be a valid integer"), ("players=99", "players")],
)
def test_parameters_are_checked(parameters, message):
    with pytest.raises(InputError, match=message):
        example(f"{NO_THANKS}({parameters})")


def test_a_team_wins_together_whatever_its_members_points():
    game = example(f"{CUSTOMS}(teams=true)")
    for seed in range(8):
        *_, end = random_game(game, seed)
        lead = sum(end.scores()[::2]) - sum(end.scores()[1::2])
        assert [rank == 1 for rank in any_game(game).standings(end)[1]] == [lead >= 0, lead <= 0] * 2


def test_odds_follow_weights_counts_and_repeats(tmp_path):
    rolled = example(ROLLED_ONES).new_initial_state()
    assert dict(rolled.chance_outcomes())[rolled.string_to_action("ones 0")] == pytest.approx((5 / 6) ** 5)
    for deck in '["J", "Q", "Q", "Q"]', '{"J": 1, "Q": 3, "K": 0}', '"JQQK", [1, 2, 1, 0]':
        state = after(written(tmp_path, DUEL, ('[card for card in "JQK" if card not in self.cards]', deck)))
        assert {state.action_to_string(action): odds for action, odds in state.chance_outcomes()} == {
            "J": 0.25,
            "Q": 0.75,
        }


def test_a_seat_knows_what_it_saw_and_nothing_else(tmp_path):
    """Seat 0 has 3 cards to hold, and seat 1 those 3 by the 2 moves that it has seen."""
    game = written(tmp_path, DUEL)
    states = get_all_states.get_all_states(game, include_terminals=False, to_string=pyspiel.State.history_str)
    known = {(state.current_player(), state.information_state_string()) for state in states.values()}
    assert [sum(seat == one for one, _ in known) for seat in range(2)] == [3, 6]


def test_a_simultaneous_choice_and_a_peek_are_known_only_to_those_who_are_shown():
    game, deal = example(f"{CUSTOMS}(players=3)"), [1, 1, "spy", 2, 2, "spy", 3, 3, "spy"]

    def alike(one, other):
        states = after(game, *one), after(game, *other)
        return [len({state.information_state_string(seat) for state in states}) == 1 for seat in range(3)]

    assert alike([*deal, "bribe 0"], [*deal, "bribe 2"]) == [False, True, True]
    assert alike([*deal, *["bribe 0"] * 3], [*deal, "bribe 2", "bribe 0", "bribe 0"]) == [False] * 3
    peek, other_deal = ["bribe 2", "bribe 0", "bribe 0", "seal", "spy", "seat 1 left"], [*deal[:3], 4, *deal[4:]]
    assert alike([*deal, *peek[:-1]], [*other_deal, *peek[:-1]]) == [True, False, True]
    assert alike([*deal, *peek], [*other_deal, *peek]) == [False, False, True]


@pytest.mark.parametrize("spec", ALL)
def test_a_copy_at_any_step_plays_on_alone(spec):
    game = example(spec)
    copies = [(state.clone(), str(state), state.history()) for state in random_game(game, 1)]
    history = copies[-1][2]
    for twin, text, so_far in copies[::5]:
        assert str(twin) == text == str(copy.deepcopy(twin)) == str(pickle.loads(pickle.dumps(twin)))
        for action in history[len(so_far) :]:
            twin = twin.child(action)
        assert str(twin) == copies[-1][1]
        assert twin.information_state_string(1) == replayed(game, history).information_state_string(1)


def test_lambdas_and_bound_methods_are_copied_and_an_attribute_may_be_called_turn(tmp_path):
    text = """
    from collections import defaultdict
    from durbar.engine import Script

    class Effects(Script):
        def set_up(self):
            self.turn, self.taken, self.effects = 0, defaultdict(lambda: 0), {"gain": self.gain}

        def gain(self, seat):
            self.points[seat] += 1

        def turn(self):
            move = yield self.choose(self.turn % 2, ["gain", "wait"])
            self.taken[move] += 1
            self.effects.get(move, lambda seat: None)(self.turn % 2)
            self.turn += 1

        def is_over(self):
            return self.turn == 4
    """
    state = after(written(tmp_path, text), "gain", "gain")
    assert (state.child(state.string_to_action("gain")).scores(), state.scores()) == ([2, 1], [1, 1])


def test_options_that_random_play_never_met_are_playable_and_order_does_not_matter(tmp_path):
    text = """
    from durbar.engine import Script

    class Climb(Script):
        def set_up(self):
            self.height, self.is_done = 0, False

        def turn(self):
            self.height += 1
            move = yield self.choose(0, [("up", self.height), *(("stop", way) for way in range(9))])
            self.is_done = move[0] == "stop"

        def is_over(self):
            return self.is_done
    """
    climb = [f"up {height}" for height in range(1, 200)]
    state = after(game := written(tmp_path, text), *climb)
    assert state.script.height == 200 and max(state.history()) < game.num_distinct_actions()
    reordered = written(tmp_path, text, ("range(9)", "range(8, -1, -1)"))
    assert after(reordered, *climb, "stop 2").history() == after(game, *climb, "stop 2").history()
    with pytest.raises(InputError, match="is not legal here"):
        state.apply_action(game.num_distinct_actions())


def test_where_points_are_the_objective_they_are_the_returns(tmp_path):
    game = written(tmp_path, DUEL, ("    def set_up", '    objective = "returns"\n\n    def set_up'))
    assert after(game, "J", "K", "bet", "call").returns() == [0, 2] and any_game(game).objective == "returns"


def test_a_registered_script_is_openspiels_to_load():
    register(type(example(ROLLED_ONES)).script)
    assert pyspiel.load_game("great_rolled_ones(goal=9)").variant.parameters["goal"] == 9


def test_action_numbers_stay_as_stored_games_have_them():
    assert after(example(NO_THANKS), 35, "pay", "take").history() == [34, 0, 1]
    assert after(example(TRICKS), "1C", "6S").history() == [0, 17]

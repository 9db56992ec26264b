"""Before an agent plays, a prototype's mistakes are named, and a game in which it could peek is refused."""

from pathlib import Path

import pytest

from durbar.agents import make_agent
from durbar.engine import InputError, load_game
from durbar.experiments import check, run
from tests.guess import OPEN, resampling, write_game

MODEL = "model(evaluator=flat:load)"
SEARCHES = "mcts(simulations=8)", "flat_mc(simulations=8)", "openspiel_mcts(simulations=8)", "ismcts(simulations=8)"
ROLLED = "self.past.append(action if self.past else {}.randrange(4))"
KEEPS_DICE = "self.past, self.cards =", "self.dice = [random.Random(1)]\n        self.past, self.cards ="


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("flat.py").write_text("def load(game):\n    return lambda seen, legal: (0.0 * legal, 0 * seen + 0.5)\n")


def play(game, agent, games=4):
    return run({"game": game, "agents": [agent], "games": games}, "out", workers=0)


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([(">= 2", ">= 2 and self.past[0] != 3")], "past its stated length of 1 decisions"),
        ([(">= 2", "< 0"), ("0 if self.past else", "")], "chance has moved 5,000 times in a row"),
        ([("[won, -won]", "[won, float('nan')]")], "NaN"),
        ([("[won, -won]", "[won, float('inf')]")], "finite"),
        ([("[won, -won]", "[won]")], "each of the 2 seats"),
        ([("[won, -won]", "None")], "each of the 2 seats"),
        ([("1 / self.cards", "0.2")], "odds add up to 0.8"),
        ([("list(range(self.cards))", "[]")], "no legal actions"),
        ([("self.past.append(action)", ROLLED.format("random"))], "no generator of your own"),
        ([KEEPS_DICE], "holds a generator"),
        ([("self.past.append(action)", "self.past.append(1 // 0)")], r"ZeroDivisionError.*guess.py, line \d+"),
    ],
)
def test_a_mistake_is_named_before_anything_is_stored_and_by_check(edits, message):
    game = write_game(*edits)
    with pytest.raises(InputError, match=message):
        play(game, "random")
    assert not Path("out").exists()
    assert not check(game, games=3)["passed"].all()


@pytest.mark.parametrize("agent", SEARCHES)
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ((">= 2", ">= 2 and self.past[0] != 99_999"), "stated length"),
        (("[won, -won]", "[won, float('nan') if self.past[:1] == [99_999] else -won]"), "NaN"),
    ],
)
def test_a_mistake_too_rare_to_be_found_at_first_is_named_even_within_a_search(agent, edit, message):
    few = ("(card, 1 / self.cards) for card in range(self.cards)", "(0, 0.5), (1, 0.5 - 1e-7), (99_999, 1e-7)")
    game = load_game(write_game(*OPEN, edit, few))
    bot = make_agent(agent, game)
    with pytest.raises(InputError, match=message):
        bot.step(game.new_initial_state().child(99_999))


@pytest.mark.parametrize("agent", SEARCHES)
def test_odds_that_are_typed_to_seven_places_will_do(agent):
    later = (">= 2", ">= 3"), ("0 if self.past else", "0 if len(self.past) == 1 else")
    game = write_game(*OPEN, *later, ("1 / self.cards", "0.1666667"))
    assert len(play(f"{game}(cards=6)", agent)) == 8


@pytest.mark.parametrize(
    ("edits", "agent", "message"),
    [
        ([resampling("self.past[0]")], "ismcts", "keeps something of what is hidden"),
        ([resampling("self.past[0] if sampler() < 0.5 else int(4 * sampler())")], "ismcts", "keeps something"),
        ([resampling("self.past[0] // 2 * 2 + int(2 * sampler())")], "ismcts", "keeps something"),
        ([resampling("self.past[0]"), ("self.past if player else ", "")], "ismcts", "keeps something"),  # seen by none
        ([resampling("random.randrange(4)")], "ismcts", "generator of its own"),
        ([("sum(state.seen(player))", "sum(state.past)")], MODEL, "observation_tensor shows what its string hides"),
        ([OPEN[0]], "mcts", "declare IMPERFECT_INFORMATION"),
    ],
)
def test_a_game_in_which_an_agent_could_peek_is_refused_to_it_alone(edits, agent, message):
    game = write_game(*edits)
    with pytest.raises(InputError, match=message):
        play(game, agent)
    assert not check(game, games=3)["passed"].all()
    assert len(play(game, "random")) == 8


@pytest.mark.parametrize("agent", SEARCHES)
def test_no_search_plays_a_game_that_keeps_its_own_dice(agent):
    dice = (
        ("EXPLICIT_STOCHASTIC", "SAMPLED_STOCHASTIC"),
        KEEPS_DICE,
        ("self.past.append(action)", ROLLED.format("self.dice[0]")),
    )
    game = write_game(*OPEN, *dice)
    with pytest.raises(InputError, match="would foresee the luck"):
        play(game, agent)
    assert len(play(game, "random")) == 8


@pytest.mark.parametrize(
    ("edits", "agent"), [([resampling("int(4 * sampler())")], "ismcts(simulations=8)"), ([], MODEL)]
)
def test_an_honest_game_is_played_and_won_one_time_in_four(edits, agent):
    game = write_game(*edits)
    assert check(game, games=3)["passed"].all()
    assert play(game, agent, games=200).query("seat == 0")["win"].mean() == pytest.approx(0.25, abs=0.1)


def test_a_stock_game_whose_tensor_shows_too_much_is_refused_to_a_network():
    with pytest.raises(InputError, match="shows what its string hides"):
        make_agent(MODEL, load_game("kriegspiel"))

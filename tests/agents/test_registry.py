import pyspiel
import pytest

from durbar.agents import make_agent
from durbar.engine import InputError, load_game
from tests.playing import decision_near, replayed


@pytest.mark.parametrize(
    ("spec", "game", "message"),
    [
        ("mtcs", "ra", "did you mean 'mcts'"),
        ("mcts(simulation=5)", "ra", "did you mean 'simulations'"),
        ("mcts(simulations=0)", "ra", "simulations: should be greater than or equal to 1"),
        ("mcts(simulations=1e9)", "ra", "less than or equal to 1000000"),
        ("mcts(playouts=random,trust=0.5)", "ra", "trust has no effect"),
        ("random(seed=1)", "ra", "unknown key 'seed'"),
        ("heuristic(version=99)", "ra", "no version 99"),
        ("heuristic(spit=1)", "ra", "did you mean 'spite'"),
        ("heuristic", "pig", "no heuristic for pig"),
        ("mcts", "kuhn_poker", "hidden information"),
        ("flat_mc", "kuhn_poker", "hidden information"),
        ("openspiel_mcts", "kuhn_poker", "hidden information"),
        ("nowhere:make", "ra", "no module 'nowhere' was found"),
        ("bot.py:make", "ra", "not a module's name"),
        ("json:lods", "ra", "did you mean 'loads'"),
        ("os:getcwd", "ra", r"must take \(game, seat, seed"),
    ],
)
def test_a_bad_agent_is_refused(spec, game, message):
    with pytest.raises(InputError, match=message):
        make_agent(spec, load_game(game), 0, 1)


@pytest.mark.parametrize(
    "spec", ["mcts(simulations=300)", "flat_mc(simulations=300)", "openspiel_mcts(simulations=300)"]
)
def test_search_takes_a_win_in_one_of_openspiels_games(spec):
    game = pyspiel.load_game("tic_tac_toe")
    assert make_agent(spec, game, 0, 1).step(replayed(game, [0, 3, 1, 4])) == 2


def test_bots_play_under_openspiels_own_referee():
    game = load_game("ra(players=3,ra_limit=2)")
    specs = "heuristic", "mcts(simulations=10)", "openspiel_mcts(simulations=3)"
    bots = [make_agent(spec, game, seat, 1) for seat, spec in enumerate(specs)]
    assert sorted(pyspiel.evaluate_bots(game.new_initial_state(), bots, 1)) == pytest.approx([-1 / 3, -1 / 3, 2 / 3])


def test_a_bot_refuses_a_state_that_its_kernels_could_not_read():
    game = load_game("ra(players=2)")
    bot = make_agent("heuristic", game, 0, 1)
    for state in (
        decision_near(load_game("ra(players=5)"), 0.5),
        load_game("pig").new_initial_state(),
        game.new_initial_state(),
    ):
        with pytest.raises(InputError):
            bot.step(state)
    state = decision_near(load_game("ra(players=2)"), 0.5)
    assert bot.step(state) in state.legal_actions()

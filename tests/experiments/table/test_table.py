"""The table that the terminal and the browser share."""

from pathlib import Path

import open_spiel
import pytest
from typer.testing import CliRunner

from durbar.agents.registry import load_agent
from durbar.engine import InputError
from durbar.engine.games import playable
from durbar.experiments.cli.main import app
from durbar.experiments.errors import BotError
from durbar.experiments.replay.file import PERSON, Replay
from durbar.experiments.table.moves import Bots
from durbar.experiments.table.record import new_record
from durbar.experiments.table.rivals import offered
from durbar.experiments.table.table import Table
from durbar.experiments.web import jobs, opening
from durbar.experiments.web.stored_table import StoredTable
from tests.engine.scripting import DUEL, write

COUNTING_BOT = """
class Bot:
    def __init__(self, game, seat, seed):
        self.heard = []

    def inform_action(self, state, player, action):
        self.heard.append(action)

    def step(self, state):
        assert self.heard == state.history()
        self.heard.append(state.legal_actions()[0])
        return self.heard[-1] if len(self.heard) < 6 else -5
"""


def play(*arguments, typed):
    return CliRunner().invoke(app, ["play", *map(str, arguments)], input=typed, catch_exceptions=False).stdout


@pytest.mark.parametrize(("game", "rival"), [("ra(players=2)", "random"), ("leduc_poker", "ismcts(simulations=5)")])
def test_one_seed_gives_one_game_at_the_terminal_and_in_the_browser(game, rival, tmp_path):
    play(game, "--agent", rival, "--seed", 7, "--save", tmp_path / "game.json", typed="1\n" * 500)
    asked = opening.NewGame(game=game, agents=[PERSON, rival], seed=7)
    table = StoredTable("any", opening.new_game(print, tmp_path, asked), tmp_path)
    table.change()
    while table.waits_for != "nobody":
        is_bots = table.waits_for == "bot"
        table.play(jobs.bots_moves(print, tmp_path, table.record) if is_bots else table.state.legal_actions()[:1])
    assert Replay.read(tmp_path / "game.json") == table.record.replay


@pytest.mark.parametrize(
    ("spec", "rival"),
    [("paying:TicTacToeGame", "mcts"), ("tic_tac_toe", "mcts"), ("kuhn_poker", "ismcts"), ("negotiation", "random")],
)
def test_the_rival_and_the_adviser_are_ones_that_can_play(spec, rival, tmp_path, monkeypatch):
    """The first game has rewards on the way, which `mcts` refuses. The last has no search at all."""
    stock = Path(next(iter(open_spiel.__path__)), "python/games/tic_tac_toe.py").read_text()
    paying = stock.replace("RewardModel.TERMINAL", "RewardModel.REWARDS").partition("pyspiel.register_game")[0]
    (tmp_path / "paying.py").write_text(paying)
    monkeypatch.chdir(tmp_path)
    said = play(spec, "--seed", 1, typed="hint\n1\nquit\n")
    assert f"Seat 1: {rival}." in said and f"{rival} would play" in said
    assert offered(playable(spec, folders=[tmp_path]))[0] == rival


def test_redo_brings_back_what_was_undone_until_another_move_is_made():
    game = playable("tic_tac_toe")
    table = Table(new_record(game, [PERSON, PERSON], 1), game)
    table.play([0, 1, 2])
    for _ in range(2):
        table.undo(whole_turn=False)
    table.redo()
    assert table.record.replay.actions == [0, 1]
    table.play([5])
    with pytest.raises(InputError, match="nothing has been taken back"):
        table.redo()


def test_a_users_bot_hears_every_action_once_also_after_an_undo_and_its_fault_is_named(tmp_path):
    (tmp_path / "counting.py").write_text(COUNTING_BOT)
    game = playable("tic_tac_toe")
    table = Table(new_record(game, [PERSON, "counting:Bot"], 1), game)
    bots = Bots(game, lambda spec: load_agent(spec, game.game, [tmp_path]))

    def answer(move):
        table.play([move])
        table.play(bots.moves(table.record))

    answer(4)
    answer(8)
    table.undo(whole_turn=False)
    answer(1)
    assert table.record.replay.actions == [4, 0, 1, 2]
    with pytest.raises(BotError, match="counting:Bot, in seat 1, at move 5, played the illegal move -5"):
        answer(3)


@pytest.mark.parametrize(("first", "waits_for"), [(PERSON, "person"), ("random", "nobody")])
def test_a_shared_screen_does_not_tell_that_a_person_had_no_choice(first, waits_for, tmp_path):
    spec, _ = write(tmp_path, DUEL, ('["fold", "call"]', '["fold"], seen_by=[]'))
    game = playable(spec, folders=[tmp_path])
    table = Table(new_record(game, [first, PERSON], 1, "Duel"), game)
    table.change()
    table.play(table.state.legal_actions()[:1])
    assert table.waits_for == waits_for and table.viewers == {1}

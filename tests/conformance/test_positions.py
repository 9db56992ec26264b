"""Every game's positions can be saved and loaded, and a loaded one can start anything that a game can."""

import copy
import pickle
import random
import tomllib

import pyspiel
import pytest
from typer.testing import CliRunner

from durbar.agents import BatchedEnvironment, make_agent
from durbar.engine import InputError, load_game, load_position, save_position
from durbar.experiments.cli.main import app
from durbar.experiments.replay.file import Replay
from tests.playing import decision_near, random_action, random_game, random_history, replayed


@pytest.fixture
def file(tmp_path):
    return tmp_path / "table.toml"


def through(file, state):
    save_position(state, file)
    return load_position(file)


def assert_same(loaded, state):
    assert loaded.view() == state.view() and loaded.legal_actions() == state.legal_actions()
    assert loaded.chance_outcomes() == state.chance_outcomes()
    assert loaded.observation_tensor(1) == state.observation_tensor(1)


def test_a_position_comes_back_and_plays_on_to_the_same_end(game, file):
    history = random_history(game, 4)
    for length in 0, *random.Random(1).sample(range(len(history)), 3):
        state = replayed(game, history[:length])
        assert_same(loaded := through(file, state), state)
        for action in history[length:]:
            loaded.apply_action(action)
        assert loaded.view() == replayed(game, history).view() and loaded.is_terminal()


@pytest.mark.long
def test_every_position_of_a_game_comes_back(game, file):
    for state in random_game(game, 5):
        if not state.is_terminal():
            assert_same(through(file, state), state)


def test_a_loaded_position_is_a_full_state_and_saves_again(one_per_game, file):
    state, rng = decision_near(one_per_game, 0.5), random.Random(2)
    loaded = through(file, state)
    assert make_agent("heuristic", one_per_game).step(loaded) == make_agent("heuristic", one_per_game).step(state)
    for steps in 0, 1, 40:
        for _ in range(steps):
            state.apply_action(action := random_action(state, rng))
            loaded.apply_action(action)
        text = pyspiel.serialize_game_and_state(loaded.get_game(), loaded)
        for twin in loaded.clone(), pickle.loads(pickle.dumps(loaded)), pyspiel.deserialize_game_and_state(text)[1]:
            assert_same(twin, state)
        assert_same(through(file, pickle.loads(pickle.dumps(loaded))), state)


def test_a_position_starts_an_environment_a_game_at_the_terminal_and_its_replay(one_per_game, file):
    save_position(state := decision_near(one_per_game, 0.97), file)
    for start in state, str(file), load_position(file).get_game():
        step = BatchedEnvironment(start, 2).reset()
        assert step.observations[1].tolist() == state.observation_tensor(state.current_player())
    saved = file.with_suffix(".json")
    flags = ["--agent", "random", "--seat", str(state.current_player()), "--seed", "1", "--save", str(saved)]
    CliRunner().invoke(app, ["play", str(file), *flags], input="1\n" * 500, catch_exceptions=False)
    replay = Replay.read(saved)
    assert_same(replay.load_game().new_initial_state(), state)
    assert replayed(one_per_game, state.history() + replay.actions).is_terminal()
    for source in saved, file:
        assert CliRunner().invoke(app, ["replay", str(source)], catch_exceptions=False).exit_code == 0


def test_a_file_keeps_its_components(file):
    game = load_game("ra(players=2)", {"components": {"extends": "ra", "scoring": {"gold": 9}}})
    assert through(file, decision_near(game, 0.5)).get_game().ruleset.rules.scoring.gold == 9


def leaves(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from leaves(inner)


def test_a_spoilt_file_is_refused_or_else_plays_to_its_end(one_per_game, file):
    """Under NUMBA_BOUNDSCHECK=1 this also shows that what is let through keeps the kernels within their arrays."""
    save_position(decision_near(one_per_game, 0.8), file)
    whole, rng, outcomes = tomllib.loads(file.read_text()) | {"then": []}, random.Random(3), set()
    for _ in range(16):
        table = copy.deepcopy(whole)
        places = list(leaves(table))
        (holder, key), (other, its) = rng.choice(places[2:]), rng.choice(places)
        holder[key] = rng.choice([copy.deepcopy(other[its]), -1, 0, 1, 3, 27, 200, 10**6, "", [], {}])
        try:
            state = load_position(table)
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add("played")
        while not state.is_terminal():
            state.apply_action(random_action(state, rng))
    assert outcomes == {"refused", "played"}


def test_what_has_no_position_file_is_refused(file):
    with pytest.raises(InputError, match="has no position files"):
        save_position(pyspiel.load_game("pig").new_initial_state(), file)
    with pytest.raises(InputError, match="the game is over"):
        save_position([*random_game(load_game("ra"), 1)][-1], file)
    file.write_text('game = "this:Game"')
    with pytest.raises(InputError, match="would run code that you have not run before"):
        load_position(file)
    with pytest.raises(InputError, match="game: is missing"):
        load_position({"epoch": 1})

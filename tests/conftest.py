import numpy as np
import pytest

from durbar.agents.networks.checkpoint import Checkpoint, dense_shapes, describe
from durbar.engine import load_game, register
from durbar.engine.adapter.openspiel import GAMES
from durbar.engine.games import any_game
from tests.vault import Vault


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    """Tests neither read nor add to what their user has trusted or left half done."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="module")
def vault():
    """The game for three. It is registered only for as long as it is needed."""
    register(Vault)
    yield load_game("vault")
    del GAMES["vault"]


@pytest.fixture
def network_for():
    """Makes a network with random weights, or with `scale=0` one that knows nothing."""

    def make(game, hidden=(8,), scale=1.0, **details):
        random = np.random.default_rng(0)
        layers = [
            (random.normal(0, scale / rows**0.5, (rows, columns)), random.normal(0, scale / 4, columns))
            for rows, columns in dense_shapes(any_game(game), None, hidden)[0]
        ]
        return Checkpoint(describe(any_game(game), **details), [tuple(map(np.float32, layer)) for layer in layers])

    return make


@pytest.fixture
def saved(tmp_path):
    def save(network, name="network.safetensors"):
        (tmp_path / name).write_bytes(network.to_bytes())
        return tmp_path / name

    return save

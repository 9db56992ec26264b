"""Self-play: a compiled loop with an actor for each kind of network, and `batched` for any other game."""

from typing import Any

from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.networks.records import Memory
from durbar.agents.playing.selfplay.dense import dense_actor
from durbar.agents.playing.selfplay.features import feature_actor
from durbar.agents.playing.selfplay.games import Opponent, Style, play_games
from durbar.agents.playing.selfplay.positions import Positions
from durbar.engine.ruleset import Ruleset

__all__ = ["Opponent", "Positions", "Style", "self_play"]


def self_play(
    ruleset: Ruleset[Any, Any], network: Checkpoint, style: Style, seed: int, **options: Any
) -> tuple[Positions, int]:
    """`play_games`, with the actor that suits the network."""
    memory = Memory()
    make_actor = feature_actor if network.description.features else dense_actor
    return play_games(ruleset, make_actor(ruleset, network, style, memory.keep), style, seed, **options)

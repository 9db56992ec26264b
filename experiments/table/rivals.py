"""The built-in agents that a table offers. Each is tried on the game first, so none is offered and then refused."""

from collections.abc import Iterable
from contextlib import suppress

from durbar.agents.registry import load_agent
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError

STRONGEST_FIRST = "net", "net(simulations=0)", "mcts", "ismcts", "heuristic", "flat_mc", "baseline", "openspiel_mcts"
SEARCHES = "mcts", "ismcts", "flat_mc"


def offered(game: AnyGame, specs: Iterable[str] = STRONGEST_FIRST) -> list[str]:
    """Those that can play the game, in their order. Last come networks that learned another variant, and `random`."""
    knows_variant = {}
    for spec in specs:
        if spec != "ismcts" or game.hidden_information:
            with suppress(InputError):
                knows_variant[spec] = load_agent(spec, game.game).knows_variant
    return [*sorted(knows_variant, key=lambda spec: not knows_variant[spec]), "random"]

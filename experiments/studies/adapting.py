"""The network that an assessment plays with."""

from durbar.agents.registry import load_agent
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.experiments.studies.study import Say, Study


def network_for(spec: str, game: AnyGame, study: Study, seconds: float, say: Say) -> tuple[str | None, list[str]]:
    try:
        load_agent("net", game.game)
    except InputError:
        return None, []
    return "net(simulations={})", []

"""The network that an assessment plays with: the shipped one, or that one adapted to a variant."""

from pathlib import Path

from durbar.agents.playbook import playbook_for
from durbar.agents.registry import load_agent
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, format_spec, parse_spec
from durbar.experiments.studies.study import Say, Study
from durbar.experiments.training import require_extra
from durbar.experiments.training.adapting import adapt
from durbar.experiments.training.folder import NETWORK
from durbar.experiments.wording import words

ADAPTED, HOME = "adapted ", "network"  # before the name of such a rung; and its training folder within the study's


def network_for(game: AnyGame, study: Study, rounds: int, seed: int, say: Say) -> tuple[str | None, list[str]]:
    """The rung, with `{}` for its simulations, unless no network can play; and what the reader must know of it."""
    if playbook_for(game.ruleset) is None:
        return None, []
    try:
        if load_agent("net", game.game).knows_variant:
            return "net(simulations={})", []
    except InputError as error:
        return None, [f"The ladder has no network, and none could be adapted: {error}."]
    try:
        require_extra()
    except InputError as error:
        say(note := f"The network could not be adapted to this variant: {error}")
        return "net(simulations={})", [note]
    say(f"Adapting the network to this variant first: {words.count(rounds, 'round')}, of a few seconds each.")
    adapt(game.game, study.folder.path / HOME, rounds=rounds, seed=seed, workers=study.workers, address=study.address)
    note = (
        f"The network was adapted to this variant for {words.count(rounds, 'round')}; {HOME}/ has its learning curve."
    )
    return ADAPTED + "net(simulations={})", [note]


def spec_of(rung: str, folder: Path) -> str:
    if not rung.startswith(ADAPTED):
        return rung
    name, parameters = parse_spec(rung.removeprefix(ADAPTED))
    return format_spec(name, {"path": str(folder / HOME / NETWORK), **parameters})

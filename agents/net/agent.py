"""The `net` agent, and the records that its search works in."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from durbar.agents.agent import Agent
from durbar.agents.net.checkpoint import Checkpoint, SearchSettings, load_checkpoint
from durbar.agents.net.network import MAX_WIDTH, Advisor, Lanes, Network, judge, pack
from durbar.agents.net.shipped import shipped_networks
from durbar.agents.playbook import playbook_for
from durbar.agents.player import Player
from durbar.agents.tree.nodes import make_tree
from durbar.agents.tree.search import Search, tree_search
from durbar.engine.compiled import address_of, dtype_of
from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset

MAX_SIMULATIONS = 100_000
Keep = Callable[[Any], int]  # keeps a record or an array alive, and gives its address


class Memory(list[object]):
    """Keeps records and arrays alive, as an `Agent` does."""

    def keep(self, value: Any) -> int:
        self.append(value)
        return address_of(value)


class NetParameters(SearchSettings):
    """Search settings that are left out come from the network's file."""

    simulations: int = Field(200, ge=0, le=MAX_SIMULATIONS, description="For each decision; 0 plays the policy alone")
    path: str | None = Field(None, description="A network from `durbar train`, in place of the shipped one")
    version: int | None = Field(None, description="The version of the shipped network")


class NetAgent(Agent):
    """A trained network, with the tree search that it guides."""

    name = "net"
    parameter_type = NetParameters

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        if self.ruleset is None:
            raise InputError(f"there is no net for {self.game.get_type().short_name}; use mcts or a bot of your own")
        chosen = super().resolve(given)
        path, version = chosen["path"], chosen["version"]
        if path is None:
            version, file = _shipped(self.ruleset, version)
        elif version is None:
            file = Path(path).expanduser()
        else:
            raise InputError("net: version picks a shipped network, and path one of your own; give only one")
        stored = load_checkpoint(file, self.ruleset)
        check_advice(self.ruleset, stored.description.advice, str(file))
        settings = stored.description.search.model_dump()
        settings |= {name: chosen[name] for name in NetParameters(**given).model_fields_set & set(settings)}
        description = stored.description.model_copy(update={"search": SearchSettings(**settings)})
        self.network = Checkpoint(description, stored.layers)
        source = {"version": version} if path is None else {"path": path}
        return {**source, "simulations": chosen["simulations"], **settings}

    def compile(self, ruleset: Ruleset[Any, Any]) -> Player:
        return net_player(ruleset, self.network, self.parameters["simulations"], self.keep)


def _shipped(ruleset: Ruleset[Any, Any], version: int | None) -> tuple[int, Path]:
    if not (networks := shipped_networks(ruleset)):
        raise InputError(f"no network is shipped for {ruleset.spec}; make one with `durbar train`, and give its path")
    if version is not None and version not in networks:
        raise InputError(f"net: there is no version {version}; the newest is {max(networks)}")
    return version or max(networks), networks[version or max(networks)]


def check_advice(ruleset: Ruleset[Any, Any], version: int, place: str) -> None:
    playbook = playbook_for(ruleset)
    if version and (playbook is None or version not in playbook.versions()):
        raise InputError(f"{place}: needs version {version} of the heuristic, which is not here; upgrade Durbar")


def net_player(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, simulations: int, keep: Keep) -> Player:
    search = make_search(ruleset, checkpoint, simulations, keep)
    return Player(policy=tree_search.address, knowledge=keep(search), effort=100 * (simulations + 1))


def make_search(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, simulations: int, keep: Keep) -> Search:
    description = checkpoint.description
    settings = {"lead_scale": description.lead_scale, "one_view": True, **description.search.model_dump()}
    tree = make_tree(ruleset, keep(ruleset.state_type()), simulations, **settings)
    return Search(tree=tree, judge=judge.address, knowledge=keep(make_network(ruleset, checkpoint, keep)))


def make_network(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, keep: Keep) -> Network:
    widths = [len(weights) for weights, _ in checkpoint.layers]
    room = max(widths[0], MAX_WIDTH) + 1
    network = Network(
        game=ruleset.kernel,
        depth=len(widths) - 1,
        widths=widths,
        weights=pack(checkpoint.layers).view(dtype_of(Lanes)),
        inputs=np.zeros(widths[0], np.float32),
        live=np.zeros(room, np.int32),
        strengths=np.zeros(room, np.float32),
    )
    if (version := checkpoint.description.advice) and (playbook := playbook_for(ruleset)):
        network.advisor = Advisor(
            knowledge=keep(playbook.knowledge(ruleset, playbook.weights_type(**playbook.versions()[version]))),
            heuristic=playbook.heuristic.address,
            priors=playbook.priors.address if playbook.priors else 0,
            evaluate=playbook.evaluate.address,
        )
    return network

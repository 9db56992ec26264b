"""The `net` agent."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from durbar.agents.agent import Agent
from durbar.agents.networks.checkpoint import PLAYOUTS, SearchSettings, load_checkpoint
from durbar.agents.networks.records import net_player
from durbar.agents.networks.shipped import shipped_network
from durbar.agents.player import Player
from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset


class NetParameters(SearchSettings):
    """Search settings that are left out come from the network's file."""

    path: str | None = Field(None, description="A network from `durbar train`, in place of the shipped one")
    version: int | None = Field(None, description="The version of the shipped network")


class NetAgent(Agent):
    """A trained network, with the tree search that it guides."""

    name, takes_bans = "net", True
    parameter_type = NetParameters

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        if self.ruleset is None:
            raise InputError(f"there is no net for {self.about.name}; use mcts or a bot of your own")
        chosen = super().resolve(given)
        path, version = chosen["path"], chosen["version"]
        if path is None:
            version, file = shipped_network(self.ruleset, version)
        elif version is None:
            file = Path(path).expanduser()
        else:
            raise InputError("net: version picks a shipped network, and path one of your own; give only one")
        stored = load_checkpoint(file, self.ruleset)
        asked = {name: chosen[name] for name in NetParameters(**given).model_fields_set - {"path", "version"}}
        own = stored.description.search
        if stored.description.features and "simulations" in asked:
            asked = own.playouts_for(asked["simulations"]) | asked
        settings = own.model_dump() | asked
        for name, fixed in () if stored.description.features else PLAYOUTS.items():
            if settings.pop(name) != fixed:
                raise InputError(f"net: {name} has no effect on a network that reads the observation; leave it out")
        self.network = replace(
            stored, description=stored.description.model_copy(update={"search": SearchSettings(**settings)})
        )
        return {**({"version": version} if path is None else {"path": path}), **settings}

    @property
    def knows_variant(self) -> bool:
        return self.network.knows(self.about.compiled())

    def compile(self, ruleset: Ruleset[Any, Any]) -> Player:
        return net_player(ruleset, self.network, self.parameters["simulations"], self.keep)

"""The built-in agents that need no network."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import pyspiel
from pydantic import Field

from durbar.agents.agent import MAX_SIMULATIONS, Agent
from durbar.agents.kinds.ismcts import InformationSetSearcher
from durbar.agents.playbook import Playbook, SearchDefaults, playbook_for
from durbar.agents.player import Player, random_player
from durbar.agents.searches.flat import FlatSearch
from durbar.agents.searches.leaf import Leaf, LeafEvaluator
from durbar.agents.searches.mcts import MonteCarloTreeSearch
from durbar.agents.searches.rollouts import Rollouts, evaluate_by_rollouts
from durbar.agents.searches.search import Search
from durbar.agents.searches.stock import FlatBot, RandomBot, ScriptRandomBot, pays_on_the_way, stock_mcts
from durbar.engine.games import ScriptGame
from durbar.engine.inputs import InputError, Schema
from durbar.engine.ruleset import Ruleset

EFFORT = 200  # of one rollout


class RandomAgent(Agent):
    """Picks uniformly among the legal actions."""

    name, takes_bans = "random", True

    def compile(self, ruleset: Ruleset[Any, Any]) -> Player:
        return random_player()

    def python_bot(self, seat: int, seed: int) -> pyspiel.Bot:
        return ScriptRandomBot(seed) if isinstance(self.about, ScriptGame) else RandomBot(seed)


class Informed(Agent):
    """An agent that draws on its game's playbook."""

    takes_bans = True

    @property
    def playbook(self) -> Playbook:
        if (playbook := playbook_for(self.ruleset)) is None:
            game, search = self.about.name, "ismcts" if self.about.hidden_information else "mcts"
            raise InputError(f"there is no {self.name} for {game}; use random, {search} or a bot of your own")
        return playbook

    def knowledge(self, ruleset: Ruleset[Any, Any], parameters: Mapping[str, Any]) -> int:
        weights = {name: value for name, value in self.playbook.resolve(parameters).items() if name != "version"}
        return self.keep(self.playbook.knowledge(ruleset, self.playbook.weights_type(**weights)))


class Heuristic(Informed):
    """The game's own strategy, with no search. Its parameters are `version` and the weights on the game's page."""

    name = "heuristic"

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return self.playbook.resolve(given)

    def compile(self, ruleset: Ruleset[Any, Any]) -> Player:
        knowledge = self.knowledge(ruleset, {key: value for key, value in self.parameters.items() if key != "ban"})
        return Player(policy=self.playbook.heuristic.address, knowledge=knowledge, effort=2)


class Baseline(Informed):
    """The simple player that the game's heuristic is measured against."""

    name = "baseline"

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        self.playbook.versions()  # refuses a game that has no playbook
        return super().resolve(given)

    def compile(self, ruleset: Ruleset[Any, Any]) -> Player:
        knowledge = self.knowledge(ruleset, {"version": 1})
        return Player(policy=self.playbook.baseline.address, knowledge=knowledge, effort=2)


class SearchParameters(Schema):
    simulations: int = Field(200, ge=1, le=MAX_SIMULATIONS, description="Playouts for each decision")


class PlayoutParameters(SearchParameters):
    playouts: Literal["informed", "random"] | None = Field(None, description="informed, or random to the game's end")
    version: int | None = Field(None, description="The version of the heuristic that informs them")
    horizon: int | None = Field(
        None, ge=0, le=1000, description="Ticks of the game's clock before evaluating; 0 for all"
    )
    depth: int | None = Field(None, ge=0, le=10**6, description="Actions to play before evaluating; 0 for all")


class TreeParameters(PlayoutParameters):
    exploration: float | None = Field(None, ge=0, le=1000, description="PUCT's constant")
    trust: float | None = Field(None, ge=0, le=1, description="The share of the prior for the heuristic's choice")
    expand_after: int | None = Field(None, ge=1, le=MAX_SIMULATIONS, description="Visits before a node branches")


class Searcher(Informed):
    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        self.require_perfect_information()
        chosen = {name: value for name, value in super().resolve(given).items() if value is not None}
        if chosen.get("playouts", "informed" if playbook_for(self.ruleset) else "random") == "informed":
            version = self.playbook.resolve({"version": chosen["version"]} if "version" in chosen else {})["version"]
            defaults = {"playouts": "informed", "version": version, **vars(self.playbook.search)}
        else:
            usable = {"simulations", "playouts"} | ({"exploration", "expand_after"} if self.ruleset else set())
            if unused := sorted(set(chosen) - usable):
                raise InputError(
                    f"{self.name}: {unused[0]} has no effect on random playouts of this game; leave it out"
                )
            defaults = {"playouts": "random", **vars(SearchDefaults(horizon=0))}
            defaults = {name: value for name, value in defaults.items() if name in usable}
        return {
            name: (defaults | chosen)[name] for name in self.parameter_type.model_fields if name in defaults | chosen
        }

    @property
    def is_informed(self) -> bool:
        return bool(self.parameters["playouts"] == "informed")

    @property
    def simulations(self) -> int:
        return self.parameters["simulations"]

    def without_search(self) -> Agent:
        if self.is_informed:
            return Heuristic(self.game, {"version": self.parameters["version"]})
        return RandomAgent(self.game, {})

    def compile(self, ruleset: Ruleset[Any, Any]) -> Player | None:
        return self.search.player(EFFORT * self.simulations) if self.search else None

    def evaluator(self, ruleset: Ruleset[Any, Any]) -> LeafEvaluator:
        return LeafEvaluator(
            game=ruleset.kernel,
            function=evaluate_by_rollouts.address,
            knowledge=self.keep(self.rollouts(ruleset)),
            lead_scale=1,
            leaf=Leaf(state=self.keep(ruleset.state_type())),
        )

    def rollouts(self, ruleset: Ruleset[Any, Any]) -> Rollouts:
        if not self.is_informed:
            return Rollouts(game=ruleset.kernel, player=random_player())
        playbook, parameters = self.playbook, self.parameters
        knowledge = self.knowledge(ruleset, {"version": parameters["version"]})
        rollouts = Rollouts(
            game=ruleset.kernel,
            player=Player(policy=playbook.playout.address, knowledge=knowledge),
            horizon=parameters["horizon"],
            depth=parameters["depth"],
            trust=parameters.get("trust", 0),
            evaluate=playbook.evaluate.address,
            heuristic=playbook.heuristic.address,
            priors=playbook.priors.address if playbook.priors else 0,
        )
        if playbook.clock:
            rollouts.game.period = playbook.clock.address
        return rollouts


class FlatMonteCarlo(Searcher):
    """Plays each legal action out equally often and takes the best."""

    name = "flat_mc"
    parameter_type = PlayoutParameters

    @cached_property
    def search(self) -> Search | None:
        return None if self.ruleset is None else FlatSearch(self.evaluator(self.ruleset), self.simulations)

    def python_bot(self, seat: int, seed: int) -> pyspiel.Bot:
        return FlatBot(self.parameters["simulations"], seed)


class TreeSearcher(Searcher):
    """Compiled tree search, guided by the game's heuristic. On other games it is UCT with random playouts."""

    name = "mcts"
    parameter_type = TreeParameters

    @cached_property
    def search(self) -> Search | None:
        if self.ruleset is None:
            return None
        settings = {name: self.parameters[name] for name in ("simulations", "exploration", "expand_after")}
        return MonteCarloTreeSearch(self.ruleset, self.evaluator(self.ruleset), **settings)

    def python_bot(self, seat: int, seed: int) -> pyspiel.Bot:
        if pays_on_the_way(self.game):  # with nothing hidden, that is plain UCT
            return InformationSetSearcher(self.game, {"simulations": self.simulations}).bot(seat, seed)
        return stock_mcts(self.game, self.simulations, seed)


class OpenSpielSearcher(Agent):
    """OpenSpiel's own MCTS, with random playouts."""

    name = "openspiel_mcts"
    parameter_type = SearchParameters

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        self.require_perfect_information()
        if pays_on_the_way(self.game):
            raise InputError(f"openspiel_mcts needs rewards at the end only, unlike {self.about.name}'s; use mcts")
        return super().resolve(given)

    def python_bot(self, seat: int, seed: int) -> pyspiel.Bot:
        return stock_mcts(self.game, self.parameters["simulations"], seed)

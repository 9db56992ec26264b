"""An agent: one way to play one game, with its parameters checked. It makes bots and compiled players."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pyspiel

from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.player import Chooser, Player, Restriction, ask, restricted
from durbar.agents.searches.best_first import BestFirstSearch
from durbar.agents.searches.search import Search
from durbar.agents.searches.stock import even_policy
from durbar.engine.compiled import address_of
from durbar.engine.conformance.screening import require_honest, require_sound
from durbar.engine.games import any_game, is_state_of
from durbar.engine.inputs import InputError, Schema, Spec, find, fold, format_spec, naming, validate
from durbar.engine.randomness import Random
from durbar.engine.ruleset import Ruleset

MAX_SIMULATIONS = 1_000_000


class Agent:
    """A value that says what it can do, so that callers need not know its kind or read its string.

    Subclasses give `compile` for Durbar's games, `python_bot` for the rest, or both. A parameter called `path` names a
    file: runs copy it and send it to their workers.
    """

    name: str
    parameter_type: ClassVar[type[Schema]] = Schema
    takes_bans: ClassVar[bool] = False  # the parameter `ban`, which names one of the game's
    runs_users_code: ClassVar[bool] = False  # so it is timed, can be at fault, and travels with its files
    network: Checkpoint | None = None  # one that Durbar can train on
    chooser: Chooser | None = None  # for an agent in Python that moves in many compiled games at once

    def __init__(self, game: pyspiel.Game, given: Mapping[str, Any]) -> None:
        self.game, self.about = game, any_game(game)
        self.ruleset = self.about.ruleset
        ban = {key: value for key, value in given.items() if self.takes_bans and fold(key) == "ban"}
        self.parameters = self.resolve({key: value for key, value in given.items() if key not in ban})
        for name in ban.values():
            levers = self.about.compiled().levers
            self.parameters["ban"] = find("ban", str(name), levers.bans if levers else ())
        self._kept: list[object] = []
        require_sound(self.about)
        self.require_honest_game()

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check the parameters against the game, and fill in every default. It should be quick, and compile nothing."""
        return validate(self.parameter_type, given, self.name).model_dump()

    def compile(self, ruleset: Ruleset[Any, Any]) -> Player | None:
        return None

    def python_bot(self, seat: int, seed: int) -> Any:
        raise InputError(f"{self.name} cannot play {self.about.name}")

    def keep(self, memory: Any) -> int:
        """The address of a record or an array, which will live as long as this agent."""
        self._kept.append(memory)
        return address_of(memory)

    @property
    def spec(self) -> str:
        """The agent string with every default spelt out."""
        return format_spec(self.name, self.parameters)

    @property
    def source(self) -> Spec:
        """The agent with its own default settings."""
        return Spec(self.name, {})

    @property
    def knows_variant(self) -> bool:
        """False for an agent that learned other rules or components than these."""
        return True

    @property
    def simulations(self) -> int:
        """Of its search, for each decision; 0 if it makes none."""
        return 0

    @cached_property
    def search(self) -> Search | None:
        """Its compiled search, through which it can judge positions."""
        return None

    @cached_property
    def best_first(self) -> BestFirstSearch | None:
        """Its search and its judge, in a game that has no compiled rules."""
        return None

    @property
    def judges_positions(self) -> bool:
        return "ban" not in self.parameters and self.search is not None

    def judge(self, states: Sequence[pyspiel.State]) -> np.ndarray:
        """For an agent that judges positions, and has no compiled `search`.

        A row for each decision: each seat's chance to win, and then its lead in points, or NaN. If it plays for
        returns, those take the place of the leads.
        """
        raise NotImplementedError

    @property
    def objective(self) -> str:
        """What it plays for."""
        return self.about.objective

    @property
    def runs_compiled(self) -> bool:
        """Whether the compiled match loop can seat it."""
        return self.player is not None or (self.ruleset is not None and self.chooser is not None)

    def changed(self, **parameters: Any) -> Self:
        return type(self)(self.game, self.parameters | parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self.parameters)

    def with_simulations(self, simulations: int) -> Self:
        """An agent that makes no search stays as it is."""
        return self.changed(simulations=simulations) if self.simulations else self

    def without_search(self) -> "Agent":
        """The quick policy that guides its search."""
        return self

    def for_single_chances(self) -> Self:
        """The agent as it best judges one outcome of chance against another."""
        return self

    @cached_property
    def player(self) -> Player | None:
        if self.ruleset is None or (player := self.compile(self.ruleset)) is None:
            return None
        ban = self.takes_bans and self.parameters.get("ban")
        return self.banned(player, ban) if ban else player

    def banned(self, player: Player, ban: str) -> Player:
        """The player, doing without one of the game's `Levers.bans`."""
        ruleset = self.about.compiled()
        levers: Any = ruleset.levers
        index = list(levers.bans).index(ban)
        limit = Restriction(player=player, game=ruleset.kernel, forbids=levers.forbids.address, ban=index)
        return Player(policy=restricted.address, knowledge=self.keep(limit), effort=player.effort)

    def bot(self, seat: int, seed: int) -> pyspiel.Bot:
        return self.python_bot(seat, seed) if self.player is None else CompiledBot(self, seed)

    def opinion(self, state: pyspiel.State, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """By legal action: the odds that its policy gives it, and its search's visits. A user's bot may only `step`."""
        bot, actions = self.bot(state.current_player(), seed), state.legal_actions()
        if hasattr(bot, "step_with_policy"):
            policy = dict(bot.step_with_policy(state.clone())[0])
        else:
            policy = {bot.step(state.clone()): 1}
        return np.array([policy.get(action, 0) for action in actions], float), np.zeros(len(actions), int)

    def check_turn(self, state: pyspiel.State) -> None:
        """Kernels check nothing, so a state of another game must not reach them."""
        if self.ruleset and not is_state_of(state, self.ruleset):
            raise InputError(f"this {self.name} was made for {self.ruleset.spec}, not for {state.get_game()}")
        if state.current_player() < 0:
            raise InputError(f"{self.name} has no move to make at a chance node or after the game's end")

    def require_honest_game(self) -> None:
        """Refuse a game in which this agent would know more than its seat does."""
        searches = bool(self.parameters.get("simulations"))
        with naming(self.name):
            require_honest(self.about, reads_tensor=self.reads_tensor, searches=searches)

    @property
    def reads_tensor(self) -> bool:
        return self.network is not None

    def require_perfect_information(self) -> None:
        if self.about.hidden_information:
            instead = "random or a bot of your own" if self.about.draws_for_itself else "ismcts, which does not"
            raise InputError(f"{self.name} would see the hidden information of {self.about.name}; use {instead}")


def compiled(agent: Agent) -> Player:
    """The agent's player, where a Python bot will not do. It is valid for as long as the agent lives."""
    if agent.player is None:
        raise InputError(f"{agent.spec} runs in Python, and this needs a compiled agent; use heuristic, mcts or net")
    return agent.player


class CompiledBot(pyspiel.Bot):
    """A compiled player behind OpenSpiel's interface. With the same seed it moves as it would in the match loop."""

    def __init__(self, agent: Agent, seed: int) -> None:
        super().__init__()
        self._agent, self._random = agent, Random(seed=seed)

    def restart_at(self, state: pyspiel.State) -> None:
        """It remembers nothing between moves."""

    def step_with_policy(self, state: pyspiel.State) -> tuple[list[tuple[int, float]], int]:
        """The odds that its move was drawn with. `advise` gives what a search made of the others."""
        action = self.step(state)
        return even_policy([action] if compiled(self._agent).policy else state.legal_actions()), action

    def step(self, state: pyspiel.State) -> int:
        self._agent.check_turn(state)
        ruleset, position = self._agent.about.compiled(), state.position
        actions = np.array(position.choices(), np.int64)
        addresses = map(address_of, (self._agent.player, ruleset.kernel, position.state, actions))
        return ask.native(*addresses, len(actions), address_of(self._random))

"""What agents know about one game: its heuristic, its playout policy and its position evaluation."""

import inspect
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, create_model

from durbar.engine.compiled import Entry, Record
from durbar.engine.copies import note_edits
from durbar.engine.inputs import InputError, Schema, validate
from durbar.engine.ruleset import Ruleset

MAX_WEIGHT = 1e6


@dataclass(frozen=True)
class SearchDefaults:
    """How `mcts` and `flat_mc` search a game, unless their parameters say otherwise."""

    horizon: int  # a playout stops once this many periods have ended since the root; 0 plays to the end
    depth: int = 0  # or after this many actions; 0 for no limit
    exploration: float = 1.0  # PUCT's constant, for values that are chances of winning
    trust: float = 0.5  # the share of the prior that goes to the heuristic's own choice
    expand_after: int = 8  # visits to a position before search branches there


@dataclass(frozen=True, kw_only=True)
class Features:
    """What a network may read of a game in place of its observation. The four records hold Float32 fields only, near
    0 to 1 and mostly zero, and the entry points fill them in onto zeros. Their `knowledge` is that of version 1 of the
    heuristic. Raise `version` with any change: a network reads only the version that it was trained on."""

    version: int
    table: type[Record]  # what all seats share, as a turn starts
    part: type[Record]  # something that one seat has. Its first field is left to say if that is a fixed opponent
    context: type[Record]  # a decision
    option: type[Record]  # a legal action. Its first field, `hint`, is added to the action's logit
    extra_parts: int = 0  # the most that there are, beyond the one for each seat that comes first
    log: str = ""  # a field of the state that never bears on play. Positions that differ only there are judged once

    position: Entry[..., int]  # (state, rules, knowledge, table, parts, owners) -> how many parts
    choice: Entry[..., None]  # (state, rules, knowledge, actions, count, context, options)
    # (state, rules) -> a number for what a chance node decides. Each is a stream of common random numbers.
    stream: Entry[..., int]


class Playbook:
    """One subclass per game, beside a `weights.toml` that holds a table of weights for each version of the heuristic.

    A *policy* is an entry point `(state, rules, knowledge, actions, count, random) -> action` that picks one of the
    first `count` legal `actions`, of which there are at least two. It leaves the state and the actions as they were,
    and remembers nothing between calls, since search calls it on positions in any order.
    """

    game: ClassVar[type[Ruleset[Any, Any]]]  # optional: being imported then suffices, with no entry point
    weights_type: ClassVar[type[Record]]  # of Float64 fields
    search: ClassVar[SearchDefaults]

    heuristic: Entry[..., int]  # the policy of the `heuristic` agent
    playout: Entry[..., int]  # the policy that search plays on with; it may be the heuristic itself
    baseline: Entry[..., int]  # the simple policy that the heuristic is measured against
    evaluate: Entry[..., None]  # (state, rules, knowledge, values): each seat's chance to win an unfinished game
    # Optional: (state, rules, knowledge, actions, count, priors) gives search a weight for each action, in place of
    # `trust`. Search never tries an action of weight 0, and moves at once when only one is left.
    priors: Entry[..., None] | None = None
    # Optional: (state, rules) -> a count that never falls. Search's `horizon` is then in its ticks, not in periods.
    clock: Entry[..., int] | None = None
    features: ClassVar[Features | None] = None

    def __init_subclass__(cls) -> None:
        if game := vars(cls).get("game"):
            _by_game[game] = cls
        if game and game.copy_of:
            note_edits(cls, Path(__file__).with_name(game.copy_of), game.name, others=game.edits)

    def knowledge(self, ruleset: Ruleset[Any, Any], weights: Record) -> Record:
        """The record that the entry points receive: the weights, with any tables worked out from them and the rules."""
        return weights

    def versions(self) -> dict[int, dict[str, float]]:
        text = Path(inspect.getfile(type(self))).with_name("weights.toml").read_text(encoding="utf-8")
        return {int(version): weights for version, weights in tomllib.loads(text).items()}

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The version and every weight, from the parameters of `heuristic(...)`."""
        versions = self.versions()
        names = next(iter(versions.values()))
        fields: dict[str, Any] = {name: (float, Field(0.0, ge=-MAX_WEIGHT, le=MAX_WEIGHT)) for name in names}
        schema = create_model("Weights", __base__=Schema, version=(int, max(versions)), **fields)
        chosen: Any = validate(schema, given, "heuristic")
        if chosen.version not in versions:
            raise InputError(f"heuristic: there is no version {chosen.version}; the newest is {max(versions)}")
        return {"version": chosen.version, **versions[chosen.version], **chosen.model_dump(exclude_unset=True)}


_by_game: dict[type, type[Playbook]] = {}


@cache
def _installed(game: str) -> type[Playbook] | None:
    """A built-in one is imported only now, since most commands need one at most."""
    if (Path(__file__).parent / game / "playbook.py").exists():
        import_module(f"{__package__}.{game}.playbook")
    return next((plugin.load() for plugin in entry_points(group="durbar.playbooks", name=game)), None)


def playbook_for(ruleset: Ruleset[Any, Any] | None) -> Playbook | None:
    """The one whose `game` is the ruleset's class, or the one under its name in the group `durbar.playbooks`."""
    if ruleset is None:
        return None
    installed = _installed(ruleset.name)
    found = next((_by_game[kind] for kind in type(ruleset).__mro__ if kind in _by_game), installed)
    return found() if found else None

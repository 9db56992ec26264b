"""An experiment: a config with every name, default and file resolved, so that any process can play its games."""

import secrets
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyspiel

from durbar.agents.agent import Agent
from durbar.engine.inputs import validate
from durbar.experiments.hosting.shipping import load_entrant
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.folder import MANIFEST
from durbar.experiments.storage.identity import Identity
from durbar.experiments.storage.manifest import Variant
from durbar.experiments.storage.runs import Run
from durbar.experiments.tournament.config import Config
from durbar.experiments.tournament.schedule import Schedule


@dataclass
class Experiment:
    config: Config
    variants: list[Variant]
    files: dict[str, bytes] = field(repr=False)  # by their paths in the run's folder
    identities: list[Identity] = field(default_factory=list, repr=False)  # of its games and agents, if it is planned
    # Tells one command from the next, so that no worker goes on with users' code that has read other data.
    token: str = field(default_factory=secrets.token_hex, repr=False, compare=False)

    @classmethod
    def of(cls, run: Run) -> "Experiment":
        """Without its files: see `Run.file`."""
        return cls(validate(Config, run.manifest["config"], str(run.folder / MANIFEST)), run.variants, {})

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that decides what is stored for a game. Runs that agree on it can share a folder, while the data files
        in its ledger stay the same."""
        code = [[one.source_hash for one in variant.code] for variant in self.variants]
        return {
            "the variants": [variant.label for variant in self.variants],
            **({"the game's source": code} if any(code) else {}),
            "the game": [variant.game for variant in self.variants],
            "the rules version": [variant.rules_version for variant in self.variants],
            "the agents": [[(agent.name, agent.spec) for agent in v.agents] + [v.listed] for v in self.variants],
            "a bot's source": [[agent.source_hash for agent in variant.agents] for variant in self.variants],
            **{key: getattr(self.config, key) for key in ("seed", "schedule", "tables", "record_actions")},
        }

    @cached_property
    def run_id(self) -> str:
        named = sorted(hashed for identity in self.identities for hashed in identity.named.values())
        return digest([self.identity, named] if named else self.identity)[:12]

    @property
    def has_users_code(self) -> bool:
        return any(one.source_hash for variant in self.variants for one in (*variant.code, *variant.agents))

    def schedule(self, variant: int) -> Schedule:
        chosen = self.variants[variant]
        return Schedule(self.config.schedule, chosen.listed, chosen.players, self.config.seed)

    def game_id(self, variant: int, index: Any) -> Any:
        """Variants take turns, so that no number changes when a run is extended."""
        return index * len(self.variants) + variant

    def recorded(self, variant: int) -> int:
        """How many of a variant's first games have their actions stored."""
        return -(-(self.config.record_actions - variant) // len(self.variants))

    def load_agents(self, variant: int, game: pyspiel.Game, root: Path) -> list[Agent]:
        """`root` holds this experiment's files."""
        return [load_entrant(entrant, game, root) for entrant in self.variants[variant].agents]

    def describe(self) -> dict[str, Any]:
        return {
            "run_id": self.run_id,
            "config": self.config.model_dump(mode="json"),
            "variants": [asdict(variant) for variant in self.variants],
            "files": sorted(self.files),
        }

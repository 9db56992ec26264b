"""A stored replay: a game string, a rules version and a list of actions, in a JSON file that stands alone."""

import json
from pathlib import Path
from typing import Literal

import pyspiel
import tomli_w

from durbar.engine import load_game
from durbar.engine.games import AnyGame, any_game
from durbar.engine.inputs import InputError, Schema, fold, format_spec, parse_spec, parse_toml, read_text, validate
from durbar.engine.loading.trusting import check_modules
from durbar.engine.version import VERSION
from durbar.experiments.hosting import trust
from durbar.experiments.storage.files import write_for_user

PERSON = "a person"  # among the agents


class Replay(Schema):
    format_version: Literal[1] = 1
    durbar_version: str | None = None  # that wrote it; the first release did not say
    game: str
    rules_version: int | str
    actions: list[int]  # chance's too
    agents: list[str]  # by seat
    specs: list[str] | None = None  # what those stand for, where a run gave its agents names
    components: str | None = None  # the text of the component file, unless it is the built-in one

    @classmethod
    def of(cls, game: pyspiel.Game, actions: list[int], agents: list[str], specs: list[str] | None = None) -> "Replay":
        name, parameters = parse_spec(any_game(game).spec)
        ruleset = any_game(game).ruleset
        source = ruleset.source if ruleset else None
        parameters.pop("components", None)
        return cls(
            durbar_version=VERSION,
            game=format_spec(name, parameters),
            rules_version=_version(any_game(game)),
            actions=actions,
            agents=agents,
            specs=specs,
            components=tomli_w.dumps(source.table) if source else None,
        )

    @classmethod
    def read(cls, path: Path, consent: trust.Consent = False) -> "Replay":
        """`consent` is to running a game's code that came with the file."""
        replay = cls.parse(read_text(path), str(path))
        trust.check_paths(replay.game, (), path)
        check_modules(trust.modules(replay.game), path, consent)
        return replay

    @classmethod
    def parse(cls, text: str, place: str) -> "Replay":
        """Of a replay's file, or a table's. The code and the files that it names have yet to be checked."""
        if text.lstrip().startswith("<"):
            raise InputError(
                f"{place}: is a web page, which a browser opens by itself; for its game, give the replay file that "
                "`durbar replay --save game.json` writes"
            )
        try:
            found = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: is not a replay, or is cut off ({error!s:.80}); give a saved game") from None
        found = found.get("replay", found) if isinstance(found, dict) else None
        if not isinstance(found, dict) or "actions" not in map(fold, found):
            raise InputError(f"{place}: is not a replay, as it lists no actions; give a saved game")
        return validate(cls, found, place)

    @property
    def text(self) -> str:
        return self.model_dump_json(exclude_none=True) + "\n"

    def write(self, path: Path) -> None:
        write_for_user(path, self.text)

    def load_game(self) -> pyspiel.Game:
        changes = {"components": parse_toml(self.components, "this replay's components")} if self.components else {}
        game = load_game(self.game, changes)
        if (about := any_game(game)).code and self.rules_version != _version(about):
            raise InputError(
                f"{about.reference} has changed since this replay was saved; open it with the code as it was"
            )
        if about.ruleset and self.rules_version != _version(about):
            raise InputError(
                f"this replay is of version {self.rules_version} of the rules of {self.game}, and this Durbar has "
                f"version {about.rules_version}; open it with the Durbar that made it"
            )
        for agents in self.agents, self.specs or self.agents:
            if len(agents) != game.num_players():
                raise InputError(f"this replay names {len(agents)} agents for the {game.num_players()} seats")
        return game


def _version(game: AnyGame) -> int | str:
    """Nobody raises the version for a house rule."""
    edits = game.ruleset and game.ruleset.edits
    return f"{game.rules_version}+{edits}" if edits else game.rules_version

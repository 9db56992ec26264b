"""A table in the served folder, and what a page is shown of it."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pyspiel

from durbar.agents.playing.appraiser import closed_because
from durbar.engine.inputs import fold, require
from durbar.engine.kernel import CHANCE
from durbar.experiments.replay.file import PERSON
from durbar.experiments.replay.pictures import picture_of
from durbar.experiments.table.record import Origin, Record
from durbar.experiments.table.rivals import offered
from durbar.experiments.table.table import Table
from durbar.experiments.web import allowed

TRYING = ": side game from action "
SHARED_SECRETS = "<pre>Each seat's view stays secret, unless you all agree to show all.</pre>"


class StoredTable(Table):
    def __init__(self, name: str, record: Record, folder: Path) -> None:
        super().__init__(record, allowed.game_of(record.replay))
        self.name, self.folder = name, folder
        self.unsaved = ""  # why its file could not be written

    @cached_property
    def offered(self) -> list[str]:
        return offered(self.game)

    @property
    def judges(self) -> list[str]:
        """Of a review. Without compiled rules a search cannot be one, but a seated network or solution can."""
        if self.game.ruleset:
            return [spec for spec in self.offered if spec in ("net", "mcts", "flat_mc")]
        seated = dict.fromkeys(self.record.replay.agents)
        return [spec for spec in seated if fold(spec.partition("(")[0]) in ("net", "optimal")]

    @cached_property
    def aids(self) -> list[str]:
        return [aid.title for aid in self.game.aids(self.state)]

    def side_game(self, at: int, action: int) -> Record:
        """The game up to there, and then another move, by a person."""
        record, mover = self.record, self.open_state(at).current_player()
        require(mover >= 0, "no seat has a move there")
        replay, notices = allowed.playable_here(record.replay, self.game, self.folder, person=mover)
        if record.replay.agents[mover] != PERSON:
            notices.insert(0, f"You now play {self.game.seat_names[mover]}. The seats can be changed above.")
        return Record(
            title=f"{record.title.partition(TRYING)[0]}{TRYING}{at + 1}",
            replay=replay.model_copy(update={"actions": [*self.log.actions[:at], action]}),
            seed=record.seed,
            person_deals=record.person_deals,
            notices=notices,
            origin=Origin(table=self.name, at=at),
        )

    def view(self, since: int = 0) -> dict[str, Any]:
        """With the log from line `since` on, and the latest position."""
        record, game, lines = self.record, self.game, self.lines
        if game.hidden_information:  # the page may hold what another seat was shown
            since = 0
        return record.model_dump(include={"title", "is_kept", "person_deals", "origin", "version", "review"}) | {
            "table": self.name,
            "seats": game.seat_names,
            "agents": record.replay.agents,
            "offered": self.offered,
            "judges": self.judges,
            "aids": self.aids,
            "period": game.period_name if game.has_points else "",
            "caveat": game.caveat,
            "notices": record.notices,
            "unsaved": self.unsaved,
            "waits_for": self.waits_for,
            "viewers": sorted(self.viewers),
            "can": {
                "undo": self.can_undo,
                "redo": bool(record.undone),
                "deal": not game.hidden_information,
                "roll_out": not closed_because(game),
                "save_position": bool(game.ruleset and game.ruleset.notation),
                "edit": bool(game.ruleset and game.ruleset.editor),
            },
            "since": since,
            "log": [line.shown for line in lines[since:]],
            "position": self.position(len(lines) - 1),
        }

    def position(self, at: int) -> dict[str, Any]:
        state, game = self.state_at(at), self.game
        if state is self.state:
            may_move = self.waits_for == "person"
        else:
            may_move = state.current_player() >= 0 and not self.is_secret
        return {
            "at": at,
            "picture": self._picture(state),
            "prompt": self.result(state) or game.prompt(state),
            "mover": state.current_player(),
            "scores": game.scores(state) if self.shows_scores or state.is_terminal() else [],
            "moves": [
                {"action": action, "label": game.label(state, action), "note": game.explain(state, action)}
                for action in (state.legal_actions() if may_move else ())
            ],
        }

    def _picture(self, state: pyspiel.State) -> str:
        viewers, seats = self.viewers, self.record.people - {CHANCE}
        if self.game.has_private_views and not self.game.hidden_information and seats and not state.is_terminal():
            viewers = {state.current_player()} & seats or {min(seats)}  # what is left out could only be counted
        return SHARED_SECRETS if len(viewers) > 1 else picture_of(self.game, state, *viewers)

"""A person against bots, in the terminal."""

import shutil
import textwrap
from collections.abc import Sequence
from typing import Any

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.playing.referee import Fault, Outcome, referee
from durbar.engine.compiled import scramble
from durbar.engine.inputs import fold
from durbar.experiments.errors import BotError


class _Quit(Exception):
    pass


class Person(Agent):
    """Its own bot, since there is only one game."""

    name = "a person"

    def __init__(self, game: pyspiel.Game, adviser: Agent) -> None:
        super().__init__(game, {})
        self.adviser, self.names = adviser, self.about.seat_names
        self.actions: list[int] = []

    def python_bot(self, seat: int, seed: int) -> Any:
        self.seat, self.hints = seat, self.adviser.bot(seat, seed)
        return self

    def hear(self, state: pyspiel.State, action: int) -> None:
        mover = state.current_player()
        who = "Chance" if mover < 0 else self.names[mover] + " (you)" * (mover == self.seat)
        is_shown = mover == self.seat or not self.about.hidden_information
        if is_shown or mover >= 0:  # what the person may know of a hidden move is in the position
            print(f"  {who}: {state.action_to_string(action) if is_shown else 'has moved'}")
        self.actions.append(action)

    def step(self, state: pyspiel.State) -> int:
        options = {fold(state.action_to_string(action)): action for action in state.legal_actions()}
        # No-break spaces keep each option on one line.
        menu = "   ".join(f"[{number}] {words}".replace(" ", "\xa0") for number, words in enumerate(options, 1))
        print(
            f"\n{self.about.seen_by(state, self.seat)}\n\n"
            + textwrap.fill(menu, shutil.get_terminal_size().columns).replace("\xa0", " ")
        )
        options = {str(number): action for number, action in enumerate(options.values(), 1)} | options
        while True:
            try:
                answer = fold(" ".join(input(f"{self.names[self.seat]}, your move (or hint, quit)> ").split()))
            except (EOFError, KeyboardInterrupt):
                raise _Quit from None
            if answer in options:
                return options[answer]
            if answer in ("quit", "q"):
                raise _Quit
            if answer in ("hint", "h", "?"):
                print(f"{self.adviser.name} would play: {state.action_to_string(self.hints.step(state.clone()))}")
            else:
                print(f"{answer!r} is not a legal move. Type a number from the list, or the words beside it.")


def play_at_terminal(game: pyspiel.Game, table: Sequence[Agent], person: Person, seed: int) -> list[int]:
    """Returns the actions, up to the end or to where the person quit."""
    seeds = [scramble(seed, 2 + seat) >> 32 for seat in range(len(table))]
    try:
        outcome = referee(game, table, scramble(seed, 1), seeds, lambda seat, move: None, person.hear)
    except _Quit:
        print("\nYou left the game.")
    except Fault as fault:
        raise BotError(f"{table[fault.seat].spec}, in seat {fault.seat}, at move {fault.move}, {fault.cause}") from None
    else:
        _announce(outcome, table, person)
    return person.actions


def _announce(outcome: Outcome, table: Sequence[Agent], person: Person) -> None:
    print("\nThe game is over.")
    for seat in sorted(range(len(table)), key=outcome.ranks.__getitem__):
        who = getattr(table[seat], "reference", None) or table[seat].name
        print(f"  {outcome.ranks[seat]}. {person.names[seat]} ({who}): {outcome.scores[seat]:g}")

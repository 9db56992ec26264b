"""A person against bots, in the terminal."""

import shutil
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import pyspiel
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from durbar.agents.agent import Agent
from durbar.agents.playing.referee import Fault, referee
from durbar.engine.aids import Aid
from durbar.engine.compiled import scramble
from durbar.engine.inputs import fold, printable
from durbar.experiments.errors import BotError
from durbar.experiments.replay.file import PERSON
from durbar.experiments.replay.film import Film, Line

COMMANDS = {
    "a number, or a move's words": "play it",
    "hint": "ask what the adviser would play",
    "undo": "take back your last choice",
    "undo turn": "take back your whole turn, or the half that you have made",
    "show": "print the position and the moves again",
    "quit": "leave; the game is kept, and you are told how to go on",
}


class _Quit(Exception):
    pass


class _Undo(Exception):
    pass


class Person(Agent):
    """Its own bot, since there is only one game."""

    name = PERSON

    def __init__(self, film: Film, seat: int, adviser: Agent, keep: Callable[[], object]) -> None:
        """`keep` saves the game, before each wait for the person."""
        super().__init__(film.game.game, {})
        self.keep_game = keep
        self.film, self.seat, self.adviser, self.names = film, seat, adviser, self.about.seat_names

    def python_bot(self, seat: int, seed: int) -> Any:
        self.hints = self.adviser.bot(seat, seed)
        return self

    def hear(self, state: pyspiel.State, action: int) -> None:
        if len(state.history()) < len(self.film.actions):  # the referee is catching up
            return
        self.film.play(action)
        self.tell(self.film.log[-1])

    def tell(self, line: Line) -> None:
        line = self.film.heard_by(self.seat, line)
        if line.said:
            print("  " + printable(line.said.replace(":", " (you):", line.mover == self.seat)))
        for sentence in line.told:
            print(_wrapped(printable(sentence), "      "))

    def step(self, state: pyspiel.State) -> int:
        moves = {state.action_to_string(action): action for action in state.legal_actions()}
        numbers = {} if any(map(str.isdecimal, moves)) else {str(n): move for n, move in enumerate(moves, 1)}
        spellings = {fold(move): move for move in moves} | {move: move for move in moves} | numbers
        aids = {fold(aid.title): aid for aid in self.about.aids(state)}
        self.keep_game()
        self.show(state, bool(numbers), list(aids))
        while not (move := spellings.get(typed := self.ask()) or spellings.get(answer := fold(typed))):
            if answer in aids:
                _print_aid(aids[answer])
            elif answer == "show":
                self.show(state, bool(numbers), list(aids))
            elif answer in ("hint", "h", "?"):
                print(f"{self.adviser.name} would play: {state.action_to_string(self.hints.step(state.clone()))}")
            elif answer in ("undo", "u", "undo turn"):
                self.undo(whole_turn=answer == "undo turn")
            elif answer == "help":
                rows = [*COMMANDS.items(), *[(", ".join(aids), "look that up")] * bool(aids)]
                _print_aid(Aid("Help", ("Type", "To"), rows))
            else:
                print(f"{answer!r} is not a legal move. Type a number from the list, the words beside it, or help.")
        return moves[move]

    def ask(self) -> str:
        try:
            answer = " ".join(input(f"{self.names[self.seat]}, your move (or hint, undo, help, quit)> ").split())
        except EOFError:
            raise _Quit from None
        if fold(answer) in ("quit", "q"):
            raise _Quit
        return answer

    def show(self, state: pyspiel.State, is_numbered: bool, aids: list[str]) -> None:
        """Moves that are called by numbers get no others."""
        print(f"\n{self.about.seen_by(state, self.seat)}\n")
        moves = [
            f"[{n}] " * is_numbered + state.action_to_string(action)
            for n, action in enumerate(state.legal_actions(), 1)
        ]
        notes = [self.about.explain(state, action) for action in state.legal_actions()]
        if any(notes):
            for move, note in zip(moves, notes, strict=True):
                print(f"{move:<{max(map(len, moves))}}  {note}".rstrip())
        else:  # no-break spaces keep each move on one line
            print(_wrapped("   ".join(move.replace(" ", "\xa0") for move in moves)).replace("\xa0", " "))
        if aids:
            print(f"To look up: {', '.join(aids)}")

    def undo(self, whole_turn: bool) -> None:
        if (length := self.film.undone([self.seat], whole_turn)) is None:
            print("You have made no move yet.")
            return
        print(f"Taken back to before {printable(self.film.log[length + 1].said)!r}.")
        self.film.cut(length)
        raise _Undo


def _wrapped(words: str, indent: str = "") -> str:
    return textwrap.fill(words, shutil.get_terminal_size().columns, initial_indent=indent, subsequent_indent=indent)


def _print_aid(aid: Aid) -> None:
    table = Table(title=aid.title, caption=Text(aid.note), box=box.SIMPLE_HEAD, caption_justify="left")
    for column in aid.columns:
        table.add_column(Text(column), overflow="fold")
    for row in aid.rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console().print(table)


def play_at_terminal(table: Sequence[Agent], person: Person, seed: int) -> None:
    """Plays the person's film on, to the end or to where they quit. After an undo the bots hear the game again."""
    film, seeds = person.film, [scramble(seed, 2 + seat) >> 32 for seat in range(len(table))]
    luck = film.game.parameters["rng_seed"] if film.game.draws_for_itself else scramble(seed, 1)
    while not film.state.is_terminal():
        try:
            referee(person.game, table, luck, seeds, lambda seat, move: None, person.hear, film.actions[:])
        except _Undo:
            continue
        except (_Quit, KeyboardInterrupt):
            print("\nYou left the game.")
            return
        except Fault as fault:
            cause = f"{table[fault.seat].spec}, in seat {fault.seat}, at move {fault.move}, {fault.cause}"
            raise BotError(cause) from None
    print("\nThe game is over.")
    scores, ranks = film.game.standings(film.state)
    for seat in sorted(range(len(table)), key=ranks.__getitem__):
        who = getattr(table[seat], "reference", None) or table[seat].name
        print(f"  {ranks[seat]}. {person.names[seat]} ({who}): {scores[seat]:g}")

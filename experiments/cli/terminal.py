"""The terminal as a client of the table: it prints what the table shows, and passes on what the person types."""

import shutil
import textwrap
from collections.abc import Callable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from durbar.agents.agent import Agent
from durbar.engine.aids import Aid
from durbar.engine.compiled import scramble
from durbar.engine.inputs import InputError, fold, printable
from durbar.engine.script.values import text_of
from durbar.experiments.table.moves import Bots
from durbar.experiments.table.table import Table

RECALLED = 12  # lines of a saved game's log
COMMANDS = {
    "a number, or a move's words": "play it",
    "hint": "ask what the adviser would play",
    "undo": "take back your last choice",
    "undo turn": "take back your whole turn, or the half that you have made",
    "redo": "play again what you took back",
    "show": "print the position and the moves again",
    "quit": "leave; the game is kept, and you are told how to go on",
}


class Terminal:
    def __init__(self, table: Table, bots: Bots, adviser: Agent, keep: Callable[[], object]) -> None:
        """`keep` saves the game, before each wait for the person."""
        self.table, self.bots, self.adviser, self.keep = table, bots, adviser, keep
        self.game = table.game
        (self.seat,) = table.record.people
        self.printed = max(len(table.lines) - RECALLED, 1)  # lines of the log

    def play(self) -> None:
        """To the end of the game, or to where the person quits."""
        table = self.table
        table.change()
        try:
            while table.waits_for != "nobody":
                if table.waits_for == "bot":
                    table.play(self.bots.moves(table.record), by_bots=True)
                    self.print_log()
                else:
                    self.take_turn()
        except (EOFError, KeyboardInterrupt):
            print("\nYou left the game.")
            return
        self.print_log()
        self.print_result()

    def take_turn(self) -> None:
        """Until something that the person types has changed the game."""
        version = self.table.record.version
        self.keep()
        self.print_log()
        self.print_position()
        while self.table.record.version == version:
            typed = input(f"{self.game.seat_names[self.seat]}, your move (or hint, undo, help, quit)> ")
            try:
                self.obey(" ".join(typed.split()))
            except InputError as error:
                print(printable(f"{str(error)[:1].upper()}{str(error)[1:]}."))

    def obey(self, typed: str) -> None:
        table, command = self.table, fold(typed)
        spellings = self.spellings()
        aids = {fold(aid.title): aid for aid in self.game.aids(table.state)}
        if command in ("quit", "q"):
            raise EOFError
        if (action := spellings.get(typed, spellings.get(command))) is not None:
            table.play([action])
        elif command in aids:
            _print_aid(aids[command])
        elif command == "show":
            self.print_position()
        elif command in ("hint", "h", "?"):
            self.print_hint()
        elif command in ("undo", "u", "undo turn"):
            first = table.undo(whole_turn=command == "undo turn")
            self.printed = len(table.lines)
            print(f"Taken back to before {printable(first.said)!r}.")
        elif command == "redo":
            table.redo()
        elif command == "help":
            look_ups = {", ".join(aids): "look that up"} if aids else {}
            _print_aid(Aid("Help", ("Type", "To"), list((COMMANDS | look_ups).items())))
        else:
            print(f"{command!r} is not a legal move. Type a number from the list, the words beside it, or help.")

    def moves(self) -> dict[int, str]:
        state = self.table.state
        return {action: self.game.label(state, action) for action in state.legal_actions()}

    def numbers(self) -> dict[int, str]:
        """Moves that are called by numbers get no others."""
        moves = self.moves()
        if any(label.isdecimal() for label in moves.values()):
            return {}
        return {action: str(number) for number, action in enumerate(moves, 1)}

    def spellings(self) -> dict[str, int]:
        names = {label: action for action, label in self.moves().items()}
        names |= {self.table.state.action_to_string(action): action for action in self.moves()}
        folded = {fold(name): action for name, action in names.items()}
        return folded | names | {number: action for action, number in self.numbers().items()}

    def print_log(self) -> None:
        lines = self.table.lines
        for line in lines[self.printed :]:
            said = line.said.replace(":", " (you):", 1) if line.mover == self.seat else line.said
            print("  " + printable(said))
            for sentence in line.told:
                print(_wrapped(printable(sentence), "      "))
        self.printed = len(lines)

    def print_position(self) -> None:
        game, state = self.game, self.table.state
        print(f"\n{self.position()}\n")
        numbers, moves = self.numbers(), self.moves()
        labels = [f"[{numbers[action]}] {label}" if numbers else label for action, label in moves.items()]
        notes = [game.explain(state, action) for action in moves]
        if any(notes):
            for label, note in zip(labels, notes, strict=True):
                print(f"{label:<{max(map(len, labels))}}  {note}".rstrip())
        else:  # no-break spaces keep each move on one line
            print(_wrapped("   ".join(label.replace(" ", "\xa0") for label in labels)).replace("\xa0", " "))
        if aids := game.aids(state):
            print(f"To look up: {', '.join(fold(aid.title) for aid in aids)}")

    def position(self) -> str:
        game, state = self.game, self.table.state
        if game.has_private_views:
            points = dict(zip(game.seat_names, game.scores(state), strict=True))
            view = ({"points": points} if self.table.shows_scores else {}) | game.view(state, self.seat)
            return "\n".join(printable(f"{name.replace('_', ' ')}: {text_of(value)}") for name, value in view.items())
        text, prompt = str(state).rstrip(), game.prompt(state)
        return text if text.endswith(prompt) else f"{text}\n{prompt}"

    def print_hint(self) -> None:
        actions = self.table.log.actions
        state = self.game.after(actions)
        bot = self.adviser.bot(self.seat, scramble(self.table.record.seed, ~len(actions)) >> 32)
        print(f"{self.adviser.name} would play: {self.game.label(state, bot.step(state.clone()))}")

    def print_result(self) -> None:
        print("\nThe game is over.")
        scores, ranks = self.game.standings(self.table.state)
        agents = self.table.record.replay.agents
        for seat in sorted(range(self.game.players), key=ranks.__getitem__):
            print(printable(f"  {ranks[seat]}. {self.game.seat_names[seat]} ({agents[seat]}): {scores[seat]:g}"))


def _wrapped(words: str, indent: str = "") -> str:
    return textwrap.fill(words, shutil.get_terminal_size().columns, initial_indent=indent, subsequent_indent=indent)


def _print_aid(aid: Aid) -> None:
    grid = Grid(title=aid.title, caption=Text(aid.note), box=box.SIMPLE_HEAD, caption_justify="left")
    for column in aid.columns:
        grid.add_column(Text(column), overflow="fold")
    for row in aid.rows:
        grid.add_row(*(Text(printable(str(cell))) for cell in row))
    Console().print(grid)

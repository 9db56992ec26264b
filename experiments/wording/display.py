"""Tables for people: as text, on a terminal and in a spreadsheet. Users' names stay text in all of them."""

import json
import math
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from durbar.engine.inputs import printable
from durbar.experiments.analysis import tables
from durbar.experiments.storage.files import save_for_user
from durbar.experiments.wording import words

_SHARES = {"win_rate", "win_share", "ahead", "share", "mass", "taken", "prior", "win"}
_SHARES |= {"luck_share", "adjusted", "chance"}
_BY_OBJECTIVE = {"gap", "edge", "before", "after", "fall", "given_away", "luck"}  # shares, unless returns count
_SPOKEN_FOR = "blocks", "confounded", "repeated", "drawn", "side"  # by the findings
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def readable(table: pd.DataFrame, hide: tuple[str, ...] = ()) -> pd.DataFrame:
    """An analysis as strings, index included. An estimate shares a cell with the `*_low` and `*_high` after it."""
    by_returns = table.attrs.get("objective") == "returns"
    shares = _SHARES if by_returns else _SHARES | _BY_OBJECTIVE
    flat = table.reset_index(drop=table.index.names == [None])
    names = [str(name) for name in flat.columns]
    cells = {}
    for place, name in enumerate(names):
        is_key = place < table.index.nlevels
        if name in hide or (not is_key and (name in _SPOKEN_FOR or name.endswith(("_low", "_high")))):
            continue
        if is_key or not "".join(names[place + 1 : place + 2]).endswith("_low"):
            cells[name] = [_cell(name, value, name in shares) for value in flat[name]]
            continue
        is_elo = name == "rating" and not by_returns
        show = words.percent if name in shares else partial(words.amount, places=0 if is_elo else None)
        cells[name] = [show(*line) for line in flat[names[place : place + 3]].to_numpy()]
    if "measure" in cells:
        cells["measure"] = [name if "(" in name else tables.spoken(name) for name in cells["measure"]]
    renamed = {"mean_score": "mean_return"} if by_returns else {}
    renamed |= {"cpu_seconds": "CPU time a move", "wall_seconds": "wall time a move"}
    return pd.DataFrame(cells).rename(columns=renamed).rename(columns=tables.spoken)


def with_seat_names(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """With the game's own names for its seats, such as colours, in place of their numbers, if it has any."""
    if not names or names[0] == "Seat 0":
        return table
    numbered = dict(enumerate(names))
    worded = {f"seat {seat}{end}": name + end for seat, name in numbered.items() for end in ("", " win rate (%)")}
    for level in {"seat", "measure", "who"} & set(table.index.names):
        table = table.rename(index=numbered if level == "seat" else worded, level=level)
    return table.assign(best_seat=table["best_seat"].map(numbered)) if "best_seat" in table else table


def _cell(name: str, value: Any, is_share: bool) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    if name in ("cpu_seconds", "wall_seconds"):
        return words.instant(value)
    if name.startswith("p_"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    return f"{value:z.1%}" if is_share else f"{value:z,.2f}".rstrip("0").rstrip(".")


def plain(text: str) -> Text:
    """Text that a terminal will not take for markup or for commands."""
    return Text(printable(text))


def console() -> Console:
    """Output to a file or a pipe has no width to keep to, and names there must not be folded."""
    screen = Console()
    return screen if screen.is_terminal or screen.is_jupyter else Console(width=400)


def say(*lines: str) -> None:
    """The terminal does the wrapping, so that a command in a line can be copied whole."""
    for line in lines:
        console().print(plain(line), soft_wrap=True)


def terminal_table(table: pd.DataFrame, title: str = "", hide: tuple[str, ...] = ()) -> Table:
    """An analysis for `rich.print`, without the columns in `hide`."""
    cells = readable(table, hide)
    shown = Table(title=plain(title) if title else None, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for place, name in enumerate(cells.columns):
        shown.add_column(plain(name), justify="left" if place < table.index.nlevels else "right", overflow="fold")
    for line in cells.itertuples(index=False):
        shown.add_row(*map(plain, line))
    return shown


def csv_text(table: pd.DataFrame) -> str:
    """An analysis as CSV, at full precision. Text that a spreadsheet would run as a formula gains a leading `'`."""

    def defuse(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    flat = table.reset_index(drop=table.index.names == [None]).astype(object)
    return flat.map(defuse).rename(columns=defuse).to_csv(index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: Path | str) -> None:
    """Save `csv_text`, with the byte-order mark that spreadsheets need in order to read accents."""
    save_for_user(Path(path), csv_text(table).encode("utf-8-sig"))


def as_json(value: Any) -> Any:
    """A table becomes a list of rows."""
    if not isinstance(value, pd.DataFrame):
        return value
    return json.loads(value.reset_index().to_json(orient="records", double_precision=15))

"""What the template is given."""

import base64
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from durbar.experiments.analysis import plots
from durbar.experiments.wording import display

MAX_ROWS = 200


@dataclass(frozen=True)
class Exhibit:
    """A table, perhaps with its chart. `folded` hides the table until it is asked for."""

    title: str
    note: str
    table: pd.DataFrame
    figure: Figure | str | None = None  # a string is the game's own SVG
    folded: bool = False
    hide: tuple[str, ...] = ()
    is_main: bool = False  # a study shows it on the terminal too

    @property
    def chart(self) -> str:
        return plots.svg(self.figure) if isinstance(self.figure, Figure) else self.figure or ""

    @property
    def cells(self) -> pd.DataFrame:
        return display.readable(self.table.iloc[:MAX_ROWS], self.hide)

    @property
    def csv(self) -> str:
        return base64.b64encode(display.csv_text(self.table).encode("utf-8-sig")).decode()


@dataclass
class Section:
    title: str
    variant: str = ""  # set where the run has several
    exhibits: list[Exhibit] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    notices: list[str]
    findings: list[str]  # those that belong to no section, which come first
    sections: list[Section]
    variants: list[dict[str, Any]]  # as a run's manifest lists them
    versions: dict[str, str]
    command: str = ""  # that repeats a study
    config: str = ""  # that repeats a run
    run_id: str = ""
    is_training: bool = False

"""What all charts share: colours, labels, the figure, and saving it."""

import io
import warnings
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from durbar.engine.inputs import printable
from durbar.experiments.storage.files import save_for_user

COLOURS = ("#0b6e99", "#d1701c", "#2e8b6a", "#b0467e", "#6b5bb5", "#8a7a1e", "#c0392b", "#555555")
NAMED_COLOURS = {"Yellow": "#c99700", "Blue": "#2f6fbf", "Green": "#2f8f56", "Purple": "#8548b0", "Red": "#c0392b"}
GREY, FAINT = "#6b6b6b", "#e6e3dd"
WIDTH = 7.6
MAX_ROWS = 60


def label_for(name: Any, longest: int = 44) -> str:
    """A user's name as a label: cut in the middle if long, and never read as mathematics."""
    text = printable(str(name))
    if len(text) > longest:
        text = text[: longest // 3] + "…" + text[-(2 * longest // 3) :]
    return text.replace("$", r"\$")


def labels_for(names: Iterable[Any], longest: int = 44) -> list[str]:
    """`_label` for names shown together. Those that a cut would make alike keep the part in which they differ."""
    texts = [printable(str(name)) for name in names]
    labels = [label_for(text, longest) for text in texts]
    for place, label in enumerate(labels[:]):
        if len(alike := sorted({text for text in texts if label_for(text, longest) == label})) > 1:
            shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*alike, strict=False)))
            start = max(longest // 4, shared - longest // 4)
            middle = texts[place][start : start + longest // 2]
            is_enough = sum(text[start:].startswith(middle) for text in alike) == 1
            number = "" if is_enough else f" ({alike.index(texts[place]) + 1})"
            labels[place] = label_for(f"{texts[place][: longest // 4]}…{middle}…{number}", longest)
    return labels


def colour_for(name: str, place: int) -> str:
    """A seat that is named after a colour is drawn in it."""
    return NAMED_COLOURS.get(name, COLOURS[place % len(COLOURS)])


class _Chart(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain `Figure` only once pyplot has drawn something."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(height: float, columns: int = 1, rows: int = 1) -> tuple[Figure, list[Axes]]:
    figure = _Chart((WIDTH, rows * height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.set_axisbelow(True)
    return figure, panels


def by_returns(table: pd.DataFrame) -> bool:
    return table.attrs.get("objective") == "returns"


def rating_scale(table: pd.DataFrame) -> str:
    return "Mean return" if by_returns(table) else "Elo"


def svg(figure: Figure) -> str:
    """The figure as an `<svg>` element whose text is left to the browser, which has fonts for every script."""
    out = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "durbar"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(out, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    text = out.getvalue()
    return text[text.index("<svg") :]


def save(figure: Figure, path: Path) -> None:
    figure.savefig(picture := io.BytesIO(), format=path.suffix[1:].lower() or "png", dpi=150)
    save_for_user(path, picture.getvalue())

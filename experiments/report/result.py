"""What a study found: one record for every kind of study, and the one file that holds it."""

import math
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import pandas as pd

from durbar.experiments.storage.folder import MANIFEST, read_json
from durbar.experiments.wording.display import as_json

ASSESSMENT, BALANCE, WORTH, BEST_RESPONSE = "assessment", "balance", "study of worth", "best response"
COMPARISON = "comparison"
LEAGUE = "league"
FILES = {
    ASSESSMENT: "assessment.json",
    BALANCE: "balance.json",
    WORTH: "worth.json",
    BEST_RESPONSE: "exploit.json",
    COMPARISON: "comparison.json",
    LEAGUE: "league.json",
}
FORMAT_VERSION = 3
# The columns that index a table.
_KEYS = "variant", "agent", "against", "member", "kind", "thing", "period", "seat", "measure", "stage", "deficit"


@dataclass(frozen=True)
class Result:
    """Each of `values`, the study's own figures and tables, is also an attribute."""

    kind: str
    title: str  # the game's
    subject: str  # the variant, and who played it
    conclusions: list[str]  # in sentences, the answer first
    notices: list[str]  # what a reader must know before trusting them
    values: dict[str, Any]
    seat_names: list[str]
    command: str = ""  # that does the study again
    variants: list[dict[str, Any]] = field(default_factory=list)  # what was played, as a run's manifest lists it
    versions: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for table in self.values.values():
            if isinstance(table, pd.DataFrame):
                table.attrs["objective"] = self.values.get("objective", "wins")  # which decides how it is shown

    @property
    def findings(self) -> list[str]:
        """All that there is to tell."""
        return [*self.conclusions, *self.notices]

    def __getattr__(self, name: str) -> Any:
        values = vars(self).get("values", {})  # which is not there yet while a copy is made
        if name not in values:
            raise AttributeError(f"this result has no {name!r}, but has {', '.join(values)}")
        return values[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.values]

    def stored(self) -> dict[str, Any]:
        """As JSON holds it: the values beside the other fields, and a table as a list of rows."""
        own = {name: value for name, value in vars(self).items() if name != "values"}
        return own | {"findings": self.findings} | {name: as_json(value) for name, value in self.values.items()}


def read_result(folder: Path) -> Result | None:
    """None if the folder holds no finished study."""
    for kind, name in FILES.items():
        if stored := read_json(folder / name, FORMAT_VERSION):
            if stored.pop("format_version") < FORMAT_VERSION:
                stored = _upgraded(kind, stored, folder)
            own = {one.name: stored.pop(one.name) for one in fields(Result) if one.name != "values"}
            del stored["findings"]
            return Result(values={name: _from_json(value) for name, value in stored.items()}, **own)
    return None


def _from_json(value: Any) -> Any:
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return value
    table = pd.DataFrame(value)
    for name in table.columns:  # JSON has no infinity
        if name.endswith(("_low", "_high")):
            table[name] = table[name].astype(float).fillna(-math.inf if name.endswith("_low") else math.inf)
    return table.set_index([name for name in table.columns if name in _KEYS])


def _upgraded(kind: str, old: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Before format 3 each kind of study had a shape of its own."""
    confirmed = sorted(folder.glob(f"confirm/*/{MANIFEST}"))
    manifest = old.pop("manifest", None) or (read_json(confirmed[-1], FORMAT_VERSION) if confirmed else None) or {}
    subject = old.get("best") or old["game"]
    defaults = {"title": subject, "notices": [], "seat_names": [], "command": "", "objective": "wins"}
    new = {"kind": kind, "subject": subject, "conclusions": old["findings"]}
    return defaults | old | new | {"variants": manifest.get("variants", []), "versions": manifest.get("versions", {})}

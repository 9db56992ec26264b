"""Holding a scenario against the box: its totals, and the entries that are still the stand-in's."""

from durbar.engine.aids import Total
from durbar.engine.maharaja.components import Components, Item

HOW = 'Once an entry is as your copy has it, give it basis = "real"'


def totals(scenario: Components) -> list[Total]:
    """MH-2, MH-3, MH-80."""
    return [
        Total("turns", scenario.turns, 27),
        Total("land areas", len(scenario.areas), 36),
        Total("regions", len({area.region.casefold() for area in scenario.areas}), 4),
        Total("foreign areas", len(scenario.foreign_areas), 6),
        Total("seas", len(scenario.seas), 3),
        Total("nations", len(scenario.nations), 30),
        Total("colonial nations", sum(nation.colonial for nation in scenario.nations), 3),
    ]


def stand_ins(scenario: Components) -> dict[str, list[str]]:
    parts = {name: [scenario.ganges] if name == "ganges" else entries for name, entries in scenario}
    items = {name: entries for name, entries in parts.items() if isinstance(entries, list)}
    found = {name: [_name(item) for item in entries if _is_reconstructed(item)] for name, entries in items.items()}
    return {name: entries for name, entries in found.items() if entries}


def _is_reconstructed(entry: object) -> bool:
    return isinstance(entry, Item) and entry.basis == "reconstructed"


def _name(item: Item) -> str:
    fields = item.model_dump()
    turns = fields.get("turns") or [fields.get("turn")]
    if "nation" in fields:
        return f"{fields['nation']} on turn {'/'.join(map(str, turns))}"
    return fields.get("name", "the Ganges areas")


def caveat(scenario: Components) -> str:
    """It never goes, since some of the rules are reconstructed too."""
    if count := sum(map(_is_reconstructed, scenario.items)):
        notice = (
            f"This scenario is partly a stand-in: {count} of the {len(scenario.items)} entries of its map, nations, "
            "turn track and cards are reconstructed, and so are some rules."
        )
    else:
        notice = "The file says that all its entries are real, but some of the rules are still a stand-in."
    if odd := [str(total) for total in totals(scenario) if total.found != total.printed]:
        notice += f" It has {'; '.join(odd)}."
    return f"{notice} The results describe this reconstruction, not the published game."

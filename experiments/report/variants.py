"""The section that compares a run's variants: what each changed, and what came of it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from durbar.engine.inputs import InputError, parse_spec
from durbar.engine.inputs.variants import differences
from durbar.experiments.analysis import plots, tables
from durbar.experiments.analysis.chunks import Stored
from durbar.experiments.analysis.seats import fairness, seat_advantage
from durbar.experiments.analysis.variants import WIN_RATE, compare_variants
from durbar.experiments.report import findings
from durbar.experiments.report.page import Exhibit, Section
from durbar.experiments.storage.manifest import Variant
from durbar.experiments.storage.runs import Run
from durbar.experiments.wording import words

MAX_DESCRIBED = 40  # variants whose changes and seats are listed
MAX_CHANGES = 8  # that are listed for one variant


def variants_section(rows: Stored) -> Section:
    labels, run = list(rows.agents), rows.run
    game, described = run.names(labels[0]), labels[:MAX_DESCRIBED]
    names = game.seat_names + [f"Seat {n}" for n in range(game.players, max(v.players for v in run.variants))]
    spoken = {f"seat {seat}{WIN_RATE}": name + WIN_RATE for seat, name in enumerate(names)}
    lines = fairness(rows)
    compared = compare_variants(rows).rename(index=spoken | {"periods": f"{game.period_name}s"}, level="measure")
    section = Section("Variants", findings=findings.fairest(lines) + findings.changes(compared, labels[0]))
    if len(changes := _changes(run, described)):
        note = f"All that differs from the baseline, {labels[0]}."
        section.exhibits.append(Exhibit("What each variant changes", note, changes, folded=len(changes) > 20))
    if not lines["confounded"].any():
        seats = seat_advantage(rows.only(*described).drop(columns=["score", "rank"]), warn=False, objective="wins")
        seats = seats.filter(["games", "win_rate", "ci_low", "ci_high"])
        if rows.objective == "wins":
            section.findings[:0] = _survivors(seats, names)
        note, named = "Each seat's share of the wins.", seats.rename(index=dict(enumerate(names)), level="seat")
        section.exhibits.append(Exhibit("Seats in each variant", note, named, plots.seats_by_variant(named), True))
    if not lines["confounded"].all():
        lines = lines[~lines["confounded"]]
        lines = lines.assign(best_seat=[names[seat] for seat in lines["best_seat"]])
        note = (
            "Chance alone opens a gap; the intervals allow for that. The adjusted p allows for the number of variants."
        )
        section.exhibits.append(Exhibit("Gap between best and worst seat", note, lines, plots.fairness(lines), True))
    note = f"The baseline is {labels[0]}. Games are paired by seed. The adjusted p allows for every row of this table."
    figure = plots.compare_variants(compared)
    section.exhibits.append(Exhibit("Change from the baseline", note, compared, figure, True, ("p_value",)))
    return section


def _changes(run: Run, labels: list[str]) -> pd.DataFrame:
    base, *others = (variant for variant in run.variants if variant.label in labels)
    lines = []
    for variant in others:
        found = [(path, shown(old), shown(new)) for path, old, new in _differences(run, base, variant)]
        if len(found) > MAX_CHANGES:
            found[MAX_CHANGES - 1 :] = [(f"and {len(found) - MAX_CHANGES + 1} more", "", "")]
        lines += [(variant.label, *line) for line in found or [("nothing", "", "")]]
    return pd.DataFrame(lines, columns=["variant", "setting", "from", "to"]).set_index(["variant", "setting"])


def _differences(run: Run, base: Variant, other: Variant) -> Iterator[tuple[str, Any, Any]]:
    before, after = parse_spec(base.game)[1], parse_spec(other.game)[1]
    if before.pop("components", "") != after.pop("components", ""):
        with suppress(InputError):  # a user's game, whose code may not be trusted
            one, another = (run.game(variant.label).compiled().component_table for variant in (base, other))
            yield from differences(one, another)
    yield from differences(before, after)
    for old, new in zip(base.agents, other.agents, strict=False):
        yield from differences(parse_spec(old.spec)[1], parse_spec(new.spec)[1], parse_spec(new.spec)[0])


def shown(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {shown(inner)}" for key, inner in value.items())
    return ", ".join(map(shown, value)) if isinstance(value, list) else "not set" if value is None else str(value)


def _survivors(seats: pd.DataFrame, names: list[str]) -> list[str]:
    """Whether the baseline's best and worst seats keep their places, with intervals that clear all the others'."""
    parts, sentences = dict(tables.parts(seats)), []
    if len({len(part) for part in parts.values()}) > 1:
        return []
    for word, sign in ("most", 1), ("least", -1):
        seat = int((sign * next(iter(parts.values()))["win_rate"]).argmax())
        ends = {label: sign * part[["ci_low", "ci_high"]] for label, part in parts.items()}
        keeps = [label for label, end in ends.items() if end.iloc[seat].min() > end.drop(seat).max(axis=None)]
        if keeps[:1] == list(parts)[:1]:
            rates = [part["win_rate"].iloc[seat] for part in parts.values()]
            others = [label for label in parts if label not in keeps]
            where = f"{len(keeps)} of the" if others else "all"
            sentence = (
                f"{names[seat]} clearly wins {word} in {where} {len(parts)} variants, with {min(rates):.1%} to "
                f"{max(rates):.1%} of the games."
            )
            if 0 < len(others) < 6:
                sentence += f" That does not show in {words.listed(others)}."
            sentences.append(sentence)
    return sentences

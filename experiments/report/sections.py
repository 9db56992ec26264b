"""Which analyses a report holds. One that a run cannot support raises an `InputError`, and is left out."""

from contextlib import suppress

import pandas as pd

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.experiments.analysis import games, plots, stored, tables
from durbar.experiments.analysis.checks import NoGamesError
from durbar.experiments.analysis.chunks import Stored
from durbar.experiments.analysis.matchups import alpha_rank, head_to_head
from durbar.experiments.analysis.ratings import ratings
from durbar.experiments.analysis.seats import confounded, seat_advantage
from durbar.experiments.analysis.win_rates import forfeits, win_rates
from durbar.experiments.report import findings
from durbar.experiments.report.course import course_sections
from durbar.experiments.report.page import Exhibit, Page, Section
from durbar.experiments.report.variants import variants_section
from durbar.experiments.storage.files import DamageError
from durbar.experiments.storage.runs import Run
from durbar.experiments.wording import words
from durbar.experiments.wording.seats import seat_verdict

MAX_VARIANTS = 6  # that get sections of their own
MAX_LEVELS = 12  # of a factor that the seat table is split by
MAX_PAIRED = 16  # agents, for the tables that grow with their square
MAX_DAMAGE = 12  # files that are named


def build_page(run: Run) -> Page:
    """The results are read shard by shard, once for each table."""
    damage, results = run.survey(), Stored(run, quiet=True)
    variants = list(results.agents)
    shown = {v.label: run.names(v.label) for v in run.variants[:MAX_VARIANTS]}
    sections: list[Section] = []
    with suppress(InputError):
        sections += [variants_section(results)] if len(variants) > 1 else []
    for label in [label for label in shown if label in variants]:
        sections += _of_one_variant(results.only(label), shown[label], label == variants[0])
    sections += [_ladder(results), _forfeits(results)] if variants else []
    sections = [section for section in sections if section.exhibits]

    first, config = next(iter(shown.values())), run.manifest["config"]
    scope = words.count(len(variants), "variant") if len(variants) > 1 else next(iter(shown))
    names = [agent.name for agent in run.variants[0].agents]
    field = (", ".join(names) if len(names) < 5 else f"{len(names)} agents") + f" · {config['schedule']}"
    field = f"{names[0]} in every seat" if len(names) == 1 else field
    subtitle = f"{words.count(run.games.total(), 'game')} · {scope} · {field} · seed {config['seed']}"
    notices = [_damage(run, damage)] * bool(damage)
    notices += dict.fromkeys(doubt for s in sections for e in s.exhibits for doubt in e.table.attrs.get("doubts", ()))
    notices += [notice for variant in run.variants for notice in variant.notices(run.folder)][:MAX_VARIANTS]
    notices += dict.fromkeys(game.caveat for game in shown.values() if game.caveat)
    is_current = run.summary.get("status") == "finished" and run.summary.get("games", 0) >= run.games.total()
    if not is_current:
        notices.append("This run has not finished. The report covers the games played so far.")
    if not variants:
        notices.append("No game has finished yet, so there is nothing to analyse.")
    if len(variants) > MAX_VARIANTS:
        notices.append(f"Only the first {MAX_VARIANTS} variants have sections of their own; durbar analyse covers all.")
    return Page(first.title, subtitle, notices, _verdicts(run) if is_current else [], sections, run.manifest)


def _of_one_variant(results: Stored, game: AnyGame, is_baseline: bool) -> list[Section]:
    (label,), sections = results.agents, [_agents(results, game.players)]
    with suppress(NoGamesError):  # all were forfeited
        seats = seat_advantage(results, warn=False)
        sections.insert(0, _seats(results, seats, game.seat_names))
        if is_baseline:
            sections += course_sections(results, game, seats)
        else:
            del sections[0].findings[1:]  # the verdict on the seats is enough
    for section in sections:
        section.variant = label if len(results.run.variants) > 1 else ""
    return sections


def _damage(run: Run, damage: list[DamageError]) -> str:
    named = [f"{error.path.relative_to(run.folder).as_posix()} {error.state}" for error in damage[:MAX_DAMAGE]]
    named += [f"and so on for {len(damage) - MAX_DAMAGE:,} more files"] * (len(damage) > MAX_DAMAGE)
    return (
        f"Some of this run is damaged or missing, and is left out: {'; '.join(named)}. Run the same command again to "
        "mend it."
    )


def _verdicts(run: Run) -> list[str]:
    sentences = []
    for variant in run.summary.get("variants", [])[:MAX_VARIANTS]:
        if not (stop := variant["stop"]) and not run.manifest["config"]["stop"]:
            continue
        label = f"{variant['label']}: " * (len(run.variants) > 1)
        sentence = stop["sentence"] if stop else "The limit on games came before the stopping rule had an answer."
        if stop and stop["games"] < variant["games"]:
            sentence += f" That is from the first {stop['games']:,} games."
        elif stop and stop["outcome"] in ("stronger", "not_stronger"):
            sentence += " A test stops when the lead looks clear, so the figures below may overstate it."
        sentences.append(label + sentence)
    return sentences


def _seats(results: Stored, table: pd.DataFrame, names: list[str]) -> Section:
    note = (
        "Shared wins count as shares, and rank 1 is first place. The verdict rests on a test of the whole table, never "
        "on one seat's interval."
    )
    named = table.rename(index=lambda seat: names[seat])
    section = Section("Seats", findings=[seat_verdict(table, names)])
    section.exhibits.append(
        Exhibit("Win rate by seat", note, named, plots.seat_advantage(table, names), hide=("p_value",))
    )
    if table["confounded"].any() or "repeated" in table:
        return section

    sample = results.sample[~tables.forfeited(results.sample)]
    labels = [
        name for name in games.declared_measures(results, numeric=False) if 1 < sample[name].nunique() <= MAX_LEVELS
    ]
    for label in labels:
        spoken, rates = label.replace("_", " "), win_rates(results, label)
        deals = sample.head(40_000).drop_duplicates(["chance_seed", "seat"])  # a block's games share their deal
        tied = confounded(deals[["seat"]].assign(agent=deals[label]))
        section.findings += findings.factor(spoken, rates, tied)
        note = f"How often a seat wins, for each of its possible {spoken}."
        note += " These go with the seats, so this table shows both effects together." * tied
        section.exhibits.append(Exhibit(f"Win rate by {spoken}", note, rates, plots.win_rates(rates), True, ("seats",)))
    for column in [*labels, "lineup"]:
        if 1 < sample[column].nunique() <= MAX_LEVELS:
            split = seat_advantage(results.drop(columns=["score", "rank"]), column, warn=False)
            split = split.rename(index=dict(enumerate(names)), level="seat")
            note = "Each group has a test of its own, so one in twenty will fall below 0.05 by chance."
            section.exhibits.append(Exhibit(f"Seats, split by {column.replace('_', ' ')}", note, split, folded=True))
    return section


def _agents(rows: Stored, players: int) -> Section:
    section = Section("Agents")
    if not tables.varies(rows.sample["agent"]):
        return section
    rates = win_rates(rows).sort_values("win_rate", ascending=False, kind="stable")
    note = "Rates are per seat held, and depend on the rivals that the schedule gave each agent."
    section.exhibits.append(
        Exhibit("Win rate by agent", note, rates, plots.win_rates(rates), hide=("p_value", "seats"))
    )
    if confounded(rows.sample):
        return section

    if (rated := ratings(rows)).index.nlevels > 1:  # agents that have yet to meet
        return section
    note = "A Luce model of who wins, allowing for seats and rivals. 400 points more means winning ten times as often."
    section.exhibits.append(Exhibit("Ratings", note, rated, plots.ratings(rated) if len(rated) > 2 else None))
    if len(rated) > MAX_PAIRED:
        section.findings.append(f"{rated.index[0]} rates highest of {len(rated)} agents; the intervals say how surely.")
        return section
    pairs = head_to_head(rows)
    section.findings.append(findings.agents(rates, rated, pairs, players))
    note = "Win share: the agent's part of the wins that went to either, seat for seat. Ahead: it finished higher."
    figure = plots.head_to_head(pairs) if len(rated) > 2 else None
    section.exhibits.append(Exhibit("Head to head", note, pairs, figure, folded=len(rated) > 2))
    if len(rated) > 2:
        with suppress(InputError):
            masses = alpha_rank(rows)
            note = "The share of time that each agent survives invasion by the others. It takes the win rates as exact."
            section.exhibits.append(Exhibit("Alpha-rank", note, masses, plots.alpha_rank(masses), folded=True))
    return section


def _ladder(rows: Stored) -> Section:
    section = Section("Skill")
    with suppress(InputError):
        rungs = stored.skill_ladder(rows)
        if rungs.index.get_level_values("simulations").nunique() > 1 and not confounded(rows.sample):
            section.findings += findings.ladder(rungs)
            note = "Each searching agent's rating, by its simulations for a move."
            section.exhibits.append(Exhibit("Strength against search budget", note, rungs, plots.skill_ladder(rungs)))
    return section


def _forfeits(results: Stored) -> Section:
    section = Section("Forfeits")
    if results.run.may_hold_forfeits and len(table := forfeits(results)):
        section.findings.append(
            f"{words.count(int(table['forfeited'].sum()), 'game')} ended in a forfeit: {table.attrs['whose']}. "
            "Among the agents each is its maker's loss, and the other figures leave them out."
        )
        note = "The seat tables also leave out the rest of each such block, to keep the seating even."
        section.exhibits.append(Exhibit("Forfeits by line-up", note, table))
    return section

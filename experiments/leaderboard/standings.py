"""A league from end to end: admit the newcomers, play what they need, and rate everybody."""

import math
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pydantic import Field

from durbar.engine.inputs import InputError, Schema, validate
from durbar.engine.loading.trusting import Consent, check_modules
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.checks import DoubtWarning
from durbar.experiments.analysis.matchups import head_to_head
from durbar.experiments.analysis.ratings import ratings
from durbar.experiments.hosting.trust import check_paths, modules, remember, remember_run
from durbar.experiments.leaderboard.book import BOOK, MATCHES, Book
from durbar.experiments.leaderboard.entries import newcomers
from durbar.experiments.leaderboard.matches import Matches
from durbar.experiments.report.result import LEAGUE, Result
from durbar.experiments.storage.files import DamageError
from durbar.experiments.storage.folder import Folder
from durbar.experiments.storage.manifest import BOTS, FILES
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.tables import encode
from durbar.experiments.studies.study import Say, game_of, open_study
from durbar.experiments.tournament.planning import plan
from durbar.experiments.wording import words

GAMES = "games.parquet"  # every match's results, so that a command need not open them all
USUAL_GAMES = 1000
MOST_NAMED = 8


class _Request(Schema):
    games: int | None = Field(ge=1, le=10**8)
    seed: int | None = Field(ge=0, lt=2**63)


def league(
    folder: str | PathLike[str],
    game: str | None = None,
    add: Sequence[str | PathLike[str]] | str = (),
    games: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    *,
    seed: int | None = None,
    trust: Consent = False,
    say: Say = lambda message: None,
) -> Result:
    """Add agents, or the networks of trainings' folders, to the league in `folder`, which `game` begins.

    Each plays until it has `games` games. With `games` and nothing to add, every entry does. The result has `ratings`,
    `matchups`, and the number of games that this call `played`. `trust` is for a league that someone else made.
    """
    request, path = validate(_Request, {"games": games, "seed": seed}, ""), Path(folder)
    begun = Book.read(path)
    game = game or _stored_game(begun, path, trust)
    seed = request.seed if request.seed is not None else begun.seed if begun else 0
    base = plan({"game": game, "agents": ["random"], "games": 1})
    about, given = game_of(base), [add] if isinstance(add, str | PathLike) else add
    arrivals = [one for agent in given for one in newcomers(str(agent), about.game)]
    identity = {"the game": base.identities[0], "seed": seed}
    with open_study(path, LEAGUE, identity, workers, address, BOOK, GAMES, MATCHES, FILES, BOTS) as study:
        remember([game])
        remember_run(base.variants, base.files)
        if not (book := Book.read(path)) and (path / MATCHES).exists():
            raise DamageError(path / BOOK, "is missing", "restore it, or use another folder")
        book = book or Book(game, seed, USUAL_GAMES)
        book.game, book.games = game, request.games or book.games
        matches = Matches(study, book, base, trust, say)
        entries = list(map(matches.admit, arrivals))
        if request.games and not arrivals:
            entries = [entry for entry in book.entries if not matches.obstacle(entry)]
        for entry in entries:
            entry.wanted = request.games or entry.wanted or book.games
        matches.save()
        for entry in entries:
            matches.place(entry)
        if not matches.played or not study.folder.has_table(GAMES):
            matches.mend()

        table, pairs = _tables(book, _all_games(book, study.folder))
        (variant,) = base.variants
        specs = {entry.name: entry.entrant.spec for entry in book.entries}
        study.note(variant.label, variant.game, variant.rules_version, specs)
        values = {"ratings": table, "matchups": pairs, "played": matches.played, "objective": variant.objective}
        subject = f"{variant.label} · {words.count(len(table), 'agent')}"
        return study.conclude(about, subject, _conclusions(table, matches), values, _notices(table, matches))


def _stored_game(book: Book | None, folder: Path, consent: Consent) -> str:
    if book is None:
        raise InputError(f"{folder} holds no league yet; give --game to begin one")
    check_modules(modules(book.game), folder / BOOK, consent)
    check_paths(book.game, (), folder)
    return book.game


def _all_games(book: Book, folder: Folder) -> pd.DataFrame:
    known = [folder.read_table(GAMES).to_pandas()] if folder.has_table(GAMES) else []
    held = {number for rows in known for number in rows["match"].unique()}
    fresh = [
        Run(folder.path / match.folder).results(tables.COLUMNS).assign(match=match.number)
        for match in book.finished
        if match.number not in held
    ]
    if not fresh:
        return known[0] if known else pd.DataFrame()
    rows = pd.concat([*known, *fresh], ignore_index=True).sort_values("match", kind="stable", ignore_index=True)
    rows = rows.assign(agent_id=rows["agent"], variant_id="league", variant=rows["variant"].iloc[0])  # names are unique
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    folder.write(GAMES, encode(pa.Table.from_pandas(rows, preserve_index=False), folder.label(GAMES)))
    return rows


def _tables(book: Book, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ratings, with a row for each entry, and the pairs that have met."""
    if rows.empty:
        table, pairs = pd.DataFrame(columns=["games", "rating", "ci_low", "ci_high"], dtype=float), pd.DataFrame()
    else:
        with warnings.catch_warnings(action="ignore", category=DoubtWarning):  # they become notices
            table, pairs = ratings(rows), head_to_head(rows).rename_axis(["agent", "against"])
    doubts, objective = table.attrs.get("doubts", []), table.attrs.get("objective")
    if table.index.nlevels > 1:
        table = table.reset_index("pool")
    unrated = [entry.name for entry in book.entries if entry.name not in table.index]
    table = table.reindex(pd.Index([*table.index, *unrated], name="agent"))
    table = table.assign(games=table["games"].fillna(0).astype(int))
    table = table.assign(cpu_seconds=[book.seconds_for_a_move(name) for name in table.index])
    table.attrs = {"doubts": doubts, "objective": objective}
    return table, pairs


def _conclusions(table: pd.DataFrame, matches: Matches) -> list[str]:
    played = f"This command played {words.count(matches.played, 'game')}."
    rated = table.dropna(subset="rating")
    if len(rated) < 2:
        return ["No two agents have met yet; add some with --add.", played]
    places = 0 if table.attrs["objective"] == "wins" else None
    first, second = (words.amount(*row, places=places) for row in rated[["rating", "ci_low", "ci_high"]].to_numpy()[:2])
    leader = (
        f"{rated.index[0]} rates highest of {len(rated)} agents, at {first}. Next is {rated.index[1]}, at {second}."
    )
    return [leader, played]


def _notices(table: pd.DataFrame, matches: Matches) -> list[str]:
    book = matches.book
    notices = [
        f"{name} keeps its games, but can play no more: {obstacle}."
        for name, obstacle in matches.obstacles.items()
        if obstacle
    ]
    for entry in book.entries:
        if not entry.is_placed:
            notices.append(f"{entry.name} has not finished its games; add it again to go on.")
        elif len(table) > 1 and math.isnan(table["rating"][entry.name]):
            notices.append(f"{entry.name} has had no opponent that could play it, and has no rating.")
    if strangers := [entry.name for entry in book.entries if not entry.entrant.knows_variant]:
        notices.append(
            f"These were not trained on this variant, and may misjudge it: {', '.join(strangers[:MOST_NAMED])}."
        )
    return [*table.attrs["doubts"], *notices]

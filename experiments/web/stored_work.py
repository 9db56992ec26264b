"""What the served folder holds besides its tables: runs and studies of every kind, and replay files."""

import json
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from durbar.engine.inputs import InputError, fold, printable, read_text, require
from durbar.experiments.replay.file import Replay
from durbar.experiments.report import REPORT
from durbar.experiments.report.overview import RUN, describe
from durbar.experiments.report.result import FILES
from durbar.experiments.storage.activity import ACTIVITY, DAMAGED
from durbar.experiments.storage.files import inside
from durbar.experiments.storage.folder import MANIFEST, SUMMARY, read_json
from durbar.experiments.storage.runs import Run
from durbar.experiments.web.library import TABLES

MOST_FOLDERS = 50_000
OURS = {ACTIVITY, MANIFEST, SUMMARY, *FILES.values()}
HEAD = 4096  # bytes, in which any replay has begun to list its actions


def stored_work(folder: Path) -> dict[str, Any]:
    """With `left_out`, which says what could not be looked through."""
    runs: list[dict[str, Any]] = []
    replays: list[dict[str, Any]] = []
    left_out: list[str] = []
    for place, files in _walk(folder, left_out):
        if files & OURS and (described := _described(folder / place)):
            runs.append(described | {"path": place.as_posix()})
        if place != Path(TABLES):
            names = ((place / name).as_posix() for name in sorted(files - OURS) if fold(name).endswith(".json"))
            replays += filter(None, (_replay_row(folder, name) for name in names))
    return {"runs": sorted(runs, key=lambda run: run["path"]), "replays": replays, "left_out": " ".join(left_out[-5:])}


def _walk(folder: Path, left_out: list[str]) -> Iterator[tuple[Path, set[str]]]:
    """Each folder and its files, the nearest first. Links and hidden folders are not followed."""
    waiting = deque([Path()])
    for _ in range(MOST_FOLDERS):
        if not waiting:
            return
        place = waiting.popleft()
        try:
            with os.scandir(folder / place) as found:
                is_folder = {entry.name: entry.is_dir(follow_symlinks=False) for entry in found}
        except FileNotFoundError:
            continue
        except OSError as error:
            left_out.append(printable(f"{folder / place} cannot be read ({error.strerror})."))
            continue
        waiting += (place / name for name in sorted(is_folder) if is_folder[name] and not name.startswith("."))
        yield place, {name for name in is_folder if not is_folder[name]}
    if waiting:
        left_out.append(f"Only the nearest {MOST_FOLDERS:,} folders are listed. Serve an inner one to see the rest.")


def _described(path: Path) -> dict[str, Any] | None:
    """None for another program's folder."""
    row: dict[str, Any] = {"kind": "", "variants": [], "agents": [], "report": "none"}
    try:
        if (work := describe(path, quick=True)) is None:
            read_json(path / MANIFEST, sys.maxsize)  # one that cannot be read may have been ours
            return None
        row |= {"kind": work.kind, "status": ", ".join(filter(None, [work.status, work.detail]))}
        if work.status == DAMAGED:
            return row | {"kind": DAMAGED}
        if work.kind == RUN:
            run = Run(path)
            row |= {"variants": [variant.label for variant in run.variants], "agents": run.label_order["agent"]}
        return row | {"report": report_state(path, is_run=work.kind == RUN)}
    except InputError as error:
        return row | {"kind": DAMAGED, "status": str(error)}


def _has_result(path: Path) -> bool:
    return any((path / name).is_file() for name in FILES.values())


def report_state(path: Path, *, is_run: bool) -> str:
    """A report is outdated once games have been stored after it."""
    can_be_written = is_run or _has_result(path)
    if not (path / REPORT).is_file():
        return "unwritten" if can_be_written else "none"
    written = (path / REPORT).lstat().st_mtime
    with suppress(FileNotFoundError):  # a shard that goes is being replaced
        if not can_be_written or all(shard.lstat().st_mtime <= written for shard in path.rglob("*.parquet")):
            return "current"
    return "outdated"


def read_replay(folder: Path, name: str) -> Replay:
    require(inside(folder, name).is_file(), f"there is no file {name!r}")
    return Replay.parse(read_text(folder / name), name)


def _replay_row(folder: Path, name: str) -> dict[str, Any] | None:
    try:
        replay = read_replay(folder, name)
    except InputError as error:
        if _is_something_else(folder, name):
            return None
        return {"path": name, "game": "", "agents": [], "problem": str(error)}
    return {"path": name, "game": replay.game.partition("(")[0], "agents": replay.agents, "problem": ""}


def _is_something_else(folder: Path, name: str) -> bool:
    """Than a damaged replay: sound JSON without actions, or a file too large to check that does not begin like one."""
    if not (folder / name).is_file():  # a pipe, say, which must not be opened
        return True
    try:
        found = json.loads(read_text(inside(folder, name)))
    except json.JSONDecodeError:
        return False
    except (InputError, RecursionError):
        with suppress(InputError, OSError), inside(folder, name).open("rb") as file:
            return b'"actions"' not in file.read(HEAD)
        return False
    return not isinstance(found, dict) or not {"actions", "replay"} & set(map(fold, found))

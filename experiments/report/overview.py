"""Everything that is stored under a folder, and where each piece of work stands. It runs none of their code."""

import json
import os
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from durbar.engine.inputs import InputError, printable
from durbar.engine.inputs.checksums import is_intact
from durbar.experiments.report.result import BALANCE, FILES
from durbar.experiments.storage.activity import (
    ACTIVITY,
    DAMAGED,
    FINISHED,
    INTERRUPTED,
    RUNNING,
    read_activity,
)
from durbar.experiments.storage.files import DamageError, read_inside
from durbar.experiments.storage.folder import MANIFEST, SUMMARY, is_in_use, read_json
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import spans_in
from durbar.experiments.storage.trainings import TRAINING
from durbar.experiments.tournament.config import is_plain
from durbar.experiments.wording import words

RUN = "run"
_UNMARKED = {"state.safetensors": TRAINING, FILES[BALANCE]: BALANCE}  # the first release gave these no manifest


@dataclass(frozen=True)
class Work:
    path: str
    kind: str
    status: str
    done: int | None = None  # of `unit`, in the present stage if the work has several
    total: int | None = None
    unit: str = ""
    seconds_left: float | None = None
    has_stages: bool = False
    cause: str = ""  # of a failure, an interruption or damage
    command: str = ""  # that goes on with it, or mends it; empty if Python began it

    @property
    def detail(self) -> str:
        """How far it has got, and what is wrong."""
        parts = []
        if self.done is not None:
            of = "" if self.total in (None, self.done) else f" of {self.total:,}"
            parts.append(f"{self.done:,}{of} {self.unit}" + (" in this stage" if self.has_stages else ""))
        if self.seconds_left is not None:
            parts.append(f"{'at least' if self.has_stages else 'about'} {words.duration(self.seconds_left)} left")
        return "; ".join(filter(None, [", ".join(parts), self.cause]))


def status(folder: str | PathLike[str] = "runs", *, quick: bool = False) -> pd.DataFrame:
    """A row for each run, study, training and league in or under `folder`. `quick` does not read their tables."""
    rows = [asdict(work) for work in stored_under(Path(folder), quick=quick)]
    return pd.DataFrame(rows, columns=[one.name for one in fields(Work)]).set_index("path")


def stored_under(folder: Path, *, quick: bool = False) -> Iterator[Work]:
    """The runs within a study are its parts, and are not listed."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder; give one that holds runs")
    for place, inner in _folders(folder):
        if work := describe(place, quick=quick):
            yield work
            if work.kind != RUN:
                inner.clear()


def _folders(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each with the names of those to be entered next. Links and hidden folders are not."""
    for place, inner, _ in os.walk(top):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        yield Path(place), inner


def describe(path: Path, *, quick: bool = False) -> Work | None:
    """None if the folder holds no work of Durbar's."""
    if not _is_ours(path):
        return None
    note = read_activity(path)
    work = Work(str(path), "", DAMAGED, command=_command(note))
    try:
        manifest = _manifest(path)
        work = replace(work, kind=printable(str(manifest.get("kind", RUN))))
        work = _with_progress(work, note or _without_a_note(path))
        if work.kind == RUN:
            work = _as_run(work, Run(path))
        if work.status != RUNNING and not quick and (damage := _damage(path, manifest)):
            more = f", and so are {len(damage) - 1:,} more files" if len(damage) > 1 else ""
            return replace(work, status=DAMAGED, cause=printable(f"{damage[0].path} {damage[0].state}{more}"))
    except InputError as error:
        return replace(work, status=DAMAGED, cause=str(error))
    return replace(work, command="") if work.status in (FINISHED, RUNNING) else work


def _is_ours(path: Path) -> bool:
    """Other programs write a manifest.json too."""
    with suppress(OSError):
        if any((path / name).is_file() for name in (ACTIVITY, *_UNMARKED)) or spans_in(path):
            return True
    with suppress(InputError, ValueError, TypeError, RecursionError):
        keys = set(json.loads(read_inside(path, MANIFEST)))
        return "format_version" in keys and bool(keys & {"run_id", "identity"})
    return False


def _manifest(path: Path) -> dict[str, Any]:
    if manifest := read_json(path / MANIFEST, sys.maxsize):
        return manifest
    kinds = [kind for name, kind in _UNMARKED.items() if (path / name).is_file()]
    if not kinds or (path / ACTIVITY).exists():
        raise DamageError(path / MANIFEST, "is missing", "restore it")
    return {"kind": kinds[0]}


def _without_a_note(path: Path) -> dict[str, Any]:
    """Work ends by writing a result or a summary. A run's has a status of its own."""
    if summary := read_json(path / SUMMARY, sys.maxsize):
        return {"status": summary.get("status", FINISHED), "cause": summary.get("message", "")}
    return {"status": FINISHED if any((path / name).is_file() for name in FILES.values()) else RUNNING}


def _with_progress(work: Work, note: dict[str, Any]) -> Work:
    work = replace(work, status=printable(str(note["status"])), cause=printable(str(note.get("cause", ""))))
    if work.status == RUNNING and not is_in_use(Path(work.path)):
        work = replace(work, status=INTERRUPTED, cause="its process was killed, or its machine stopped")
    if work.status == FINISHED or not (reading := note.get("progress")):
        return work
    left = reading["seconds_left"] if work.status == RUNNING else None
    return replace(
        work,
        done=reading["done"],
        total=reading["total"],
        unit=printable(reading["unit"]),
        has_stages=reading["is_stage"],
        seconds_left=None if left is None else round(max(0.0, left - (time.time() - note["at"])), 1),
    )


def _as_run(work: Work, run: Run) -> Work:
    config, games = run.manifest["config"], run.games.total()
    asked = work.total or (None if config["stop"] else config["games"] * len(run.variants))
    command = work.command or (shlex.join(["durbar", "run", "--out", work.path]) if is_plain(config) else "")
    total = games if work.status == FINISHED else asked and max(asked, games)
    return replace(work, done=games, total=total, unit="games", command=printable(command))


def _command(note: dict[str, Any]) -> str:
    if not note.get("arguments"):
        return ""
    command = shlex.join(["durbar", *map(str, note["arguments"])])
    is_here = Path(note["directory"]) == Path.cwd()
    return printable(command if is_here else f"cd {shlex.quote(note['directory'])} && {command}")


def _damage(path: Path, manifest: dict[str, Any]) -> list[DamageError]:
    if "kind" not in manifest:
        return Run(path).survey()
    found = [
        DamageError(path / name, "is missing") for name in manifest.get("written", ()) if not (path / name).exists()
    ]
    for place, inner in _folders(path):
        try:
            if place != path and _is_ours(place):
                inner.clear()
                found += _damage(place, _manifest(place))
            else:
                found += _damaged_files(place, manifest.get("written", ()) if place == path else ())
        except DamageError as error:
            found.append(error)
    return found


def _damaged_files(folder: Path, written: Sequence[str]) -> Iterator[DamageError]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".json" and path.name in written:
            read_json(path, sys.maxsize)
        elif path.suffix in (".parquet", ".safetensors") and not path.is_symlink():
            data = read_inside(folder, path.name)
            if is_intact(data) is False or not data or (path.suffix == ".parquet" and not data.endswith(b"PAR1")):
                yield DamageError(path, "is cut off or damaged")

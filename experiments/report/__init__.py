"""One HTML page about a run or a study. It holds its own styles, charts and data, and runs and fetches nothing."""

import os
import sys
from pathlib import Path

import jinja2

from durbar.engine.inputs import InputError
from durbar.experiments.analysis.several import Folders, open_runs
from durbar.experiments.report.layouts import LAYOUTS
from durbar.experiments.report.page import Page
from durbar.experiments.report.result import Result, read_result
from durbar.experiments.report.sections import run_page
from durbar.experiments.report.several import joined_page
from durbar.experiments.report.trainings import holds_training, training_page
from durbar.experiments.storage.files import write_for_user
from durbar.experiments.storage.folder import MANIFEST, read_json
from durbar.experiments.storage.runs import Run

__all__ = ["REPORT", "write_report"]
REPORT, JOINED_REPORT = "report.html", "joined-report.html"


def write_report(folder: Folders, out: Path | str | None = None) -> Path:
    """Write the report on a study, or on a run or a training that may still be going, to `out` or else in `folder`.

    Given a list of runs, it joins them, in `joined-report.html` in the folder that holds them all.
    """
    folders = [Path(one) for one in ([folder] if isinstance(folder, str | os.PathLike) else folder)]
    if len({one.resolve() for one in folders}) == 1:
        page, usual = _page(folders[0]), folders[0] / REPORT
    else:
        page = joined_page(open_runs(folders))
        usual = Path(os.path.commonpath([one.resolve().parent for one in folders]), JOINED_REPORT)
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    path = Path(out or usual)
    write_for_user(path, template.render(page=page))
    return path


def _page(folder: Path) -> Page:
    if found := read_result(folder):
        return _study_page(found)
    if holds_training(folder):
        return training_page(folder)
    kind = (read_json(folder / MANIFEST, sys.maxsize) or {}).get("kind")
    if kind in LAYOUTS:
        raise InputError(f"the {kind} in {folder} has not finished; run the same command again to go on")
    return run_page(Run(folder))


def _study_page(found: Result) -> Page:
    layout = LAYOUTS[found.kind]
    sections = [section for section in layout.sections(found) if section.exhibits]
    subtitle = f"{layout.question} · {found.subject}"
    return Page(
        found.title, subtitle, found.notices, found.conclusions, sections, found.variants, found.versions, found.command
    )

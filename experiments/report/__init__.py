"""One HTML page about a run. It holds its own styles, charts and data, runs no script and fetches nothing."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
import tomli_w

from durbar.experiments.report.sections import build_page
from durbar.experiments.report.studies import study_page
from durbar.experiments.storage.files import write_for_user
from durbar.experiments.storage.runs import Run

__all__ = ["write_report"]


def write_report(folder: Path | str, out: Path | str | None = None) -> Path:
    """Write the report on a study, or on a run that may still be going, to `out` or else to `folder/report.html`."""
    if (page := study_page(Path(folder))) is None:
        page = build_page(Run(Path(folder)))
        page = replace(page, config=tomli_w.dumps(_given(page.manifest["config"])))
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    html = template.render(page=page, manifest=page.manifest)
    path = Path(out or Path(folder, "report.html"))
    write_for_user(path, html)
    return path


def _given(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        kept = {key: inner for key, inner in value.items() if inner not in (None, {}, [])}
        return {key: inner if key == "variants" else _given(inner) for key, inner in kept.items()}  # one may be empty
    return [_given(inner) for inner in value] if isinstance(value, list) else value

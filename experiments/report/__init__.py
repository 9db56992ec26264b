"""One HTML page about a run. It holds its own styles, charts and data, runs no script and fetches nothing."""

from pathlib import Path
from typing import Any

import jinja2
import tomli_w

from durbar.experiments.report.sections import build_page
from durbar.experiments.storage.files import write_for_user
from durbar.experiments.storage.runs import Run

__all__ = ["write_report"]


def write_report(folder: Path | str, out: Path | str | None = None) -> Path:
    """Write the report on the run in `folder`, which may still be going, to `out` or else to `folder/report.html`."""
    run = Run(Path(folder))
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    config = tomli_w.dumps(_given(run.manifest["config"]))
    html = template.render(page=build_page(run), manifest=run.manifest, config=config)
    path = Path(out or Path(folder, "report.html"))
    write_for_user(path, html)
    return path


def _given(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _given(inner) for key, inner in value.items() if inner not in (None, {}, [])}
    return [_given(inner) for inner in value] if isinstance(value, list) else value

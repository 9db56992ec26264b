"""A study's result on a terminal."""

from pathlib import Path

from durbar.experiments.report import REPORT
from durbar.experiments.report.layouts import LAYOUTS
from durbar.experiments.report.result import read_result
from durbar.experiments.wording import display


def show_study(folder: Path) -> None:
    """The findings come last, where a long table cannot push them off the screen."""
    found = read_result(folder)
    assert found
    console = display.console()
    for section in LAYOUTS[found.kind].sections(found):
        for exhibit in section.exhibits:
            if exhibit.is_main:
                title = f"{exhibit.title} (95% intervals)"
                console.print(display.terminal_table(exhibit.table, title, exhibit.hide))
    display.say(f"Wrote {folder / REPORT}", "")
    answer, *rest = found.findings
    console.print(display.plain(answer), style="bold", soft_wrap=True)
    display.say(*rest)

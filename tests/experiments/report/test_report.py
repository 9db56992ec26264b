"""Reports and the `analyse` command, on small real runs."""

import base64
import csv
import io
import os
import re
import shutil
import subprocess
import tomllib
from html.parser import HTMLParser

import pandas as pd
import pytest
from typer.testing import CliRunner

from durbar.engine.inputs import InputError
from durbar.experiments import load_results, run, write_report
from durbar.experiments.analysis.by_name import ANALYSES
from durbar.experiments.cli.analysis import NAMES
from durbar.experiments.cli.main import app

MARKUP, FORMULA = "<script>alert(1)</script><img src=x>", "=SUM(A1) [bold]$x^$ 王"
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(html)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        if self.tags[-1:] != ["style"]:
            self.texts.append(data)


def read(folder):
    return Page(write_report(folder).read_text("utf-8"))


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    agents = [{"name": MARKUP, "spec": "heuristic"}, {"name": FORMULA, "spec": "random"}, "flat_mc(simulations=2)"]
    config = {"game": "ra(players=3)", "agents": agents, "games": 48, "sweep": {"flat_mc.simulations": [2, 8]}}
    run(config, folder, workers=0)
    return folder


@pytest.fixture(scope="module")
def report(sweep):
    return write_report(sweep)


def test_the_page_is_self_contained_and_names_stay_text(report):
    page = Page(report.read_text("utf-8"))
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert all(link.startswith(("#", "data:text/csv")) for link in page.links)
    assert page.texts.count(MARKUP) > 4 and page.texts.count(FORMULA) > 4
    assert page.text.index("Findings") < page.text.index("Win rate by seat") < page.text.index("Save this config")
    saved = [base64.b64decode(link.partition(",")[2]).decode("utf-8-sig") for link in page.links if link[0] != "#"]
    cells = {cell for text in saved for line in csv.reader(io.StringIO(text)) for cell in line}
    assert f"'{FORMULA}" in cells and not any(cell.startswith("=") for cell in cells)


def test_the_page_gives_the_runs_own_figures_and_a_config_that_repeats_it(sweep, report, tmp_path):
    page, results = Page(report.read_text("utf-8")), load_results(sweep)
    for rate in results.groupby(["variant", "seat"], observed=True)["win"].mean():
        assert f"{rate:.1%} " in page.texts
    config = tomllib.loads(next(text for text in page.texts if text.startswith("format_version")))
    pd.testing.assert_frame_equal(run(config, tmp_path, workers=0), results)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_browser_lays_the_page_out(report, tmp_path):
    probe = tmp_path / "probe.html"
    probe.write_text(
        f'<iframe src="{report.as_uri()}" width="900" height="900" onload="'
        "const page = this.contentDocument, root = page.documentElement;"
        "const charts = [...page.querySelectorAll('figure svg')].filter(chart => chart.clientHeight > 50);"
        "document.title = [charts.length, root.scrollWidth > root.clientWidth, page.scripts.length];"
        '"></iframe>'
    )
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    shown = subprocess.run([CHROMIUM, *flags, probe.as_uri()], capture_output=True, text=True, timeout=120).stdout
    assert f"<title>{report.read_text('utf-8').count('<figure')},false,0</title>" in shown


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ({"game": "ra", "agents": ["heuristic"], "games": 8}, "Too few games"),
        ({"game": "tic_tac_toe", "agents": ["random"], "games": 1}, "Too few games"),
        ({"game": "tic_tac_toe", "agents": ["random"], "games": 400}, "The seats are not equal"),
        ({"game": "ra(players=2)", "agents": ["heuristic", "random"], "games": 40, "schedule": "fixed"}, "confounded"),
        (
            {
                "game": "ra(players=2)",
                "agents": ["heuristic", "random"],
                "stop": {"agent": "heuristic", "against": "random"},
            },
            "heuristic passes",
        ),
    ],
)
def test_small_and_odd_runs_get_honest_reports(tmp_path, config, says):
    run(config, tmp_path, workers=0)
    text = read(tmp_path).text
    assert says in text
    assert not re.search(r"\b(nan|inf|None)\b", text)


def test_forfeits_are_shown_apart(tmp_path, monkeypatch):
    (tmp_path / "flaky_for_report.py").write_text(
        "class Bot:\n"
        "    def __init__(self, game, seat, seed): self.fails = seed % 4 == 0\n"
        "    def step(self, state): return 99 if self.fails else state.legal_actions()[0]\n"
    )
    monkeypatch.chdir(tmp_path)
    config = {"game": "tic_tac_toe", "agents": ["flaky_for_report:Bot", "random"], "games": 40, "on_fault": "forfeit"}
    lost = (run(config, "out", workers=0)["status"] == "forfeit").sum() // 2
    assert f"{lost} games ended in a forfeit" in read("out").text


def test_a_run_with_no_games_yet_says_so(sweep, tmp_path):
    shutil.copy(sweep / "manifest.json", tmp_path)
    assert "No game has finished yet" in read(tmp_path).text


def analyse(*arguments):
    return CliRunner().invoke(app, ["analyse", *map(str, arguments)], catch_exceptions=False, env={"COLUMNS": "300"})


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("what", [name for name in ANALYSES if name != "forfeits"])
def test_every_analysis_prints_saves_and_plots(sweep, tmp_path, what):
    shown = analyse(sweep, what, "--csv", tmp_path / "table.csv", "--plot", tmp_path / "chart.svg").output
    saved = pd.read_csv(tmp_path / "table.csv")
    assert what in NAMES
    assert len(saved) >= 2 and not saved.isna().any().any()
    assert ".simulations=8" in shown
    assert "<svg" in (tmp_path / "chart.svg").read_text("utf-8")


def test_analyse_splits_and_keeps_names_as_text(sweep, tmp_path):
    variant = load_results(sweep)["variant"].iloc[0]
    shown = analyse(sweep, "Wins", "--by", "Starting_Suns", "--variant", variant, "--csv", tmp_path / "wins.csv").output
    assert FORMULA in shown
    assert pd.read_csv(tmp_path / "wins.csv").columns[:2].tolist() == ["starting_suns", "agent"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rating"], "did you mean 'ratings'"),
        (["seats", "--by", "starting_sun"], "did you mean 'starting_suns'"),
        (["seats", "--anchor", "x"], "only to ratings"),
        (["seats", "--plot", "chart.bmp"], "must end in"),
        (["seats", "--csv", "no/such/folder.csv"], "cannot be written"),
        (["alpha-rank", "--alpha", "-1"], "above zero"),
    ],
)
def test_mistakes_are_named(sweep, arguments, message):
    with pytest.raises(InputError, match=message):
        analyse(sweep, *arguments)

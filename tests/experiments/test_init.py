import ast
import re
from pathlib import Path

from typer.testing import CliRunner

import durbar.engine
import durbar.experiments
from durbar.experiments.cli.main import app

ROOT = Path(__file__).parents[2]


def test_type_checkers_see_each_public_name_where_it_really_is():
    tree = ast.parse(Path(durbar.experiments.__file__).read_text("utf-8"))
    (guard,) = (node for node in tree.body if isinstance(node, ast.If))
    seen = {alias.asname: node.module for node in guard.body for alias in node.names}
    assert seen == {name: getattr(durbar.experiments, name).__module__ for name in durbar.experiments.__all__}


def test_the_command_the_citation_and_the_changelog_give_one_version():
    version = durbar.engine.__version__
    assert CliRunner().invoke(app, ["--version"]).output == f"durbar {version}\n"
    assert re.findall(r"^version: (.*)", (ROOT / "CITATION.cff").read_text("utf-8"), re.M) == [version]
    assert re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[0] == version

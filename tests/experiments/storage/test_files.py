import pytest

from durbar.engine import InputError
from durbar.experiments.storage.files import write_for_user


@pytest.mark.parametrize("name", ["a.html", "a.json", "a.csv", "a.png", "thesis.tex", "a"])
def test_only_what_durbar_wrote_is_replaced(tmp_path, name):
    write_for_user(path := tmp_path / name, "first")
    write_for_user(path, "second")
    assert path.read_text().startswith("second")
    path.write_text(mine := '{"format_version": 2, "rules_version": 1, "record_actions": 5}')
    with pytest.raises(InputError, match="not written by Durbar"):
        write_for_user(path, "third")
    assert path.read_text() == mine

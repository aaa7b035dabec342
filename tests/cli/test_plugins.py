import sys

from edgesat.cli.options import open_runner
from edgesat.cli.plugins import with_plugins

PLUGIN = """
import edgesat
from beside_the_plugin import grow
print("loading")
mine = edgesat.custom_model("mine", grow)
"""


def test_a_plugin_imports_its_neighbours_and_prints_to_standard_error(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "beside_the_plugin.py").write_text("def grow(n, k, rng):\n    return [(0, 1)]\n")
    (tmp_path / "plugin.py").write_text(PLUGIN)
    assert with_plugins("random", [tmp_path / "plugin.py"])[1].name == "mine"
    with open_runner(1):
        print("growing")
    assert capsys.readouterr() == ("", "loading\ngrowing\n")

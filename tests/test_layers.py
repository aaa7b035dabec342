"""Imports point one way."""

import ast
import graphlib
from pathlib import Path

import edgesat

ROOT = Path(edgesat.__file__).parent
LAYERS = [
    {"__main__", "cli"},
    {"__init__", "api", "cluster", "paper"},
    {"report"},
    {"findings", "groups"},
    {"snapshot", "history", "shape", "sequences"},
    {"answers"},
    {"models", "mechanisms", "engine"},
    {"io", "measure"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.rglob("*.py")
}


def depth(module):
    """Top-level modules that are not listed hold plain values and seams, below all else."""
    return DEPTH.get(module.split(".")[0], len(LAYERS))


def imports(path):
    """The package's own modules that a file imports, wherever in the file it does so."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    own = {name.removeprefix("edgesat.") for name in names if name.startswith("edgesat.")}
    return own & set(MODULES)


GRAPH = {module: imports(path) for module, path in MODULES.items()}


def test_no_module_imports_from_a_layer_above_its_own():
    upward = [
        (module, imported)
        for module in GRAPH
        for imported in GRAPH[module]
        if depth(imported) < depth(module)
    ]
    assert "api.analysis" in GRAPH["api.fit"]
    assert upward == []


def test_imports_have_no_cycle():
    assert set(graphlib.TopologicalSorter(GRAPH).static_order()) == set(MODULES)


def test_every_public_name_loads_and_is_documented():
    for name in set(edgesat.__all__) - {"__version__"}:
        assert getattr(edgesat, name).__doc__

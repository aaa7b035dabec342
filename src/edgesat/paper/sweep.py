"""The phase diagram: exponent and hump over a grid of p and m (the paper's Fig. 3)."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

import msgspec
import polars as pl

from edgesat._version import __version__
from edgesat.api.shape import ensemble_hump
from edgesat.engine.ensemble import run_ensemble
from edgesat.errors import InputError, ParameterError
from edgesat.io.checkpoint import Checkpoint
from edgesat.io.output import Kind, PathLike, write_result
from edgesat.measure.hump import Hump
from edgesat.models.saturation import Saturation
from edgesat.support.checks import newcomer_probability, whole_number
from edgesat.support.display import Shown
from edgesat.support.parallel import Runner
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, derive_seed
from edgesat.support.stored import load_stored
from edgesat.support.text import counted

SWEEP_FORMAT = 1
MOST_CELLS = 10_000

DEFAULT_P = (1 / 96, 1 / 48, 1 / 24, 1 / 12, 1 / 6, 1 / 3, 1 / 2, 3 / 4, 1.0)
DEFAULT_M = tuple(range(1, 11))

_MEASURES: dict[str, Any] = {"exponent": float, "humpiness": float, "position": int, "domain": str}
_WINDOW: dict[str, Any] = {"window_low": int, "window_high": int}
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True, kw_only=True)
class Cell:
    """The ensemble at one p and m."""

    p: float
    m: int
    mean_edges: float
    mean_max_degree: float
    hump: Hump


@dataclass(frozen=True, kw_only=True)
class Sweep(Shown):
    """A grid of ensembles, by increasing p and then m.

    Attributes
    ----------
    sweep_format : int
        The version of the layout in which `save` stores it.
    version, seed
        Passed as `rng`, the seed gives the same cells in this version of edgesat, on any grid.
    """

    sweep_format: int = SWEEP_FORMAT
    version: str = __version__
    nodes: int
    replicates: int
    seed: int
    cells: tuple[Cell, ...] = field(repr=False)

    @property
    def p_values(self) -> list[float]:
        return sorted({cell.p for cell in self.cells})

    @property
    def m_values(self) -> list[int]:
        return sorted({cell.m for cell in self.cells})

    def covers(self, p: float, m: float) -> bool:
        """Whether a p and m lie within the grid."""
        ps, ms = self.p_values, self.m_values
        return ps[0] <= p <= ps[-1] and ms[0] <= m <= ms[-1]

    @property
    def headline(self) -> str:
        return (
            f"{counted(len(self.p_values), 'value')} of p by {len(self.m_values)} of m, each with "
            f"{counted(self.replicates, 'network')} of {self.nodes:,} nodes"
        )

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments with which `sweep` gives it again."""
        grid = {"p": self.p_values, "m": self.m_values}
        return {"n": self.nodes, "replicates": self.replicates, "rng": self.seed, **grid}

    def table(self) -> pl.DataFrame:
        """Return a row for each cell. What a cell leaves undefined is null."""
        rows = [
            {"p": cell.p, "m": cell.m}
            | {name: getattr(cell.hump, name) for name in _MEASURES}
            | dict(zip(_WINDOW, cell.hump.window or (None, None), strict=True))
            | {"mean_edges": cell.mean_edges, "mean_max_degree": cell.mean_max_degree}
            | {"nodes": self.nodes, "replicates": self.replicates}
            for cell in self.cells
        ]
        return pl.DataFrame(rows, schema_overrides=_MEASURES | _WINDOW)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Store the sweep as JSON. Without `force`, it replaces only a copy of the same sweep."""
        stored = msgspec.json.format(msgspec.json.encode(self))
        write_result(path, stored, same_sweep(self.settings), force=force)


def same_sweep(settings: Mapping[str, Any]) -> Kind:
    """The kind of file that holds a sweep with these of its `settings`."""
    p_values, m_values = _grid(settings["p"], settings["m"])
    wanted = {**settings, "p": p_values, "m": m_values}.items()
    noun = "sweep with these settings and this seed"
    return Kind(noun, lambda file: wanted <= load_sweep(file).settings.items())


def load_sweep(path: PathLike) -> Sweep:
    """Read a sweep that `Sweep.save` or ``edgesat sweep`` stored."""
    loaded = load_stored(path, Sweep, key="sweep_format", noun="stored sweep")
    if not loaded.cells:
        raise InputError(f"{path} holds a sweep with no cells")
    return loaded


def sweep(
    n: int = 1000,
    *,
    p: Iterable[float | str] | float | str = DEFAULT_P,
    m: Iterable[int] | int = DEFAULT_M,
    replicates: int = 1000,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    runner: Runner | None = None,
    checkpoint: PathLike | None = None,
) -> Sweep:
    """Measure the exponent and hump of an ensemble at every combination of `p` and `m`.

    Parameters
    ----------
    n : int
        Nodes in each network.
    p, m : iterable or one value
        A p may be text such as ``"1/24"``. At most 10,000 combinations.
    replicates : int
        Networks for each combination.
    rng, workers, executor, progress
        As for `fit`. A `runner` may stand for the last three. Each combination is one task.
    checkpoint : path, optional
        A folder for the finished cells, and for the seed if none is given. The same call
        then resumes, with the same result.

    Examples
    --------
    >>> grid = sweep(p=["1/24", 1], m=2, replicates=100, rng=1)
    >>> grid.table()["domain"].to_list()
    ['IV', 'I']
    """
    p_values, m_values = _grid(p, m)
    if (size := len(p_values) * len(m_values)) > MOST_CELLS:
        raise ParameterError(f"a sweep has at most {MOST_CELLS:,} cells, got {size:,}")
    replicates = whole_number("replicates", replicates, least=1)
    largest = Saturation(p=p_values[0], m=m_values[-1])
    grid = [(one_p, one_m) for one_p in p_values for one_m in m_values]
    with running(workers, executor, progress, runner) as runner:
        n = largest.check_size(n, at_once=0 if runner.executor else min(runner.threads, size))
        settings = {"sweep_format": SWEEP_FORMAT, "nodes": n, "replicates": replicates}
        store = Checkpoint(checkpoint, settings, rng=rng)
        cells = {point: cell for point in grid if (cell := store.load(point, Cell))}
        # Cost varies a hundredfold with p. In this order, the pace so far holds for the rest.
        mixed = sorted(range(size), key=lambda index: index * _GOLDEN_RATIO % 1)
        missing = [grid[index] for index in mixed if grid[index] not in cells]
        measure = partial(_measure_cell, n, replicates, store.seed)
        for index, cell in runner.as_finished(measure, missing, "sweeping"):
            store.save(missing[index], cell)
            cells[missing[index]] = cell
    ordered = tuple(cells[point] for point in grid)
    return Sweep(nodes=n, replicates=replicates, seed=store.seed, cells=ordered)


def _grid(p: object, m: object) -> tuple[list[float], list[int]]:
    p_values = sorted({newcomer_probability(each) for each in _listed("p", p)})
    return p_values, sorted({whole_number("m", each, least=1) for each in _listed("m", m)})


def _listed(name: str, given: object) -> list[object]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    values = list(islice(given, MOST_CELLS + 1))
    if not 0 < len(values) <= MOST_CELLS:
        raise ParameterError(f"a sweep takes from 1 to {MOST_CELLS:,} values of {name}")
    return values


def _measure_cell(n: int, replicates: int, seed: int, point: tuple[float, int]) -> Cell:
    p, m = point
    model, seed = Saturation(p=p, m=m), derive_seed(seed, "cell", repr(p), m)
    runs = run_ensemble(model, n, replicates=replicates, seed=seed, runner=Runner(workers=1))
    edges, largest = float(runs.edge_counts.mean()), float(runs.max_degrees.mean())
    return Cell(p=p, m=m, mean_edges=edges, mean_max_degree=largest, hump=ensemble_hump(runs, m=m))

"""Which structure needs a mechanism, and which follows from the degrees alone?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from edgesat.engine.ensemble import measure_replicates
from edgesat.engine.model import Model
from edgesat.engine.rewire import rewire
from edgesat.measure.canonical import canonical
from edgesat.measure.saturation import node_saturation
from edgesat.measure.statistics import STATISTICS, measure
from edgesat.network import FloatArray, Network
from edgesat.snapshot.predictions import Prediction, predict
from edgesat.support.display import Shown
from edgesat.support.estimate import central_range
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

MEASURES = {
    "clustering": "clustering",
    "assortativity": "assortativity",
    "rich_club": "rich club",
    "core_size": "k-core size",
    "saturated_core": "saturated core size",
}
"""Each measure's key, and its name in a sentence."""

CORE_SATURATION = 0.5
"""From this F_i on, a node is in the saturated core: half of its attempts would be lost."""

FEWEST_REPLICATES = 39
MOST_EDGES = 1_000_000
"""A larger network is compared with simulated ones only if `replicates` asks for it."""

_EDGES_IN_ALL_REPLICATES = 200_000

# Degrees are binned in thirds of an octave, the last bin ending beyond any possible degree.
_BIN_EDGES = np.unique(np.ceil(2 ** (np.arange(96) / 3))).astype(np.int64)


@dataclass(frozen=True)
class MeasureCheck:
    """One measure of the data, against the model and against rewiring. None where undefined."""

    label: str
    observed: float | None
    model: Prediction | None
    rewired: Prediction | None


@dataclass(frozen=True)
class CoreNode:
    """A node of the saturated core, with its F_i. A node with no name goes by its number."""

    name: str
    degree: int
    saturation: float


@dataclass(frozen=True)
class SaturationBin:
    """The mean F_i of the nodes with degrees from `first` to `last`.

    `median`, `low` and `high` cover the central 95% of the model's networks that have
    such nodes, and are None where fewer than half of them do.
    """

    first: int
    last: int
    observed: float | None
    median: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class StructureCheck(Shown):
    """Five measures of structure, against a model and against degree-preserving rewiring.

    Attributes
    ----------
    measures : dict
        ``clustering``, ``assortativity``, ``rich_club``, ``core_size`` and ``saturated_core``.
    replicates : int
        The number of networks grown from the model, and also the number rewired.
    core : tuple of CoreNode
        The nodes with F_i of at least one half, the most saturated first.
    saturation : tuple of SaturationBin
        F(k) in the data and in the model, by increasing degree.
    """

    summary: str = ""
    measures: dict[str, MeasureCheck]
    replicates: int
    core: tuple[CoreNode, ...]
    saturation: tuple[SaturationBin, ...]

    def core_table(self) -> pl.DataFrame:
        """The saturated core, with the columns ``name``, ``degree`` and ``saturation``."""
        rows = [(node.name, node.degree, node.saturation) for node in self.core]
        schema = {"name": pl.String, "degree": pl.Int64, "saturation": pl.Float64}
        return pl.DataFrame(rows, schema=schema, orient="row")


def check_structure(
    network: Network, model: Model | None, replicates: int | None, seed: int, runner: Runner
) -> StructureCheck:
    """Compare with a model, if there is one, and with rewiring. The summary is left empty."""
    replicates = replicates or _default_replicates(network.n_edges)
    observed = _measures(network)
    grown = rewired = np.empty((0, len(observed)))
    if model is not None and replicates:
        n, own = int(np.count_nonzero(network.degrees)), derive_seed(seed, "structure")
        rows = measure_replicates(
            model, n, _measures, replicates=replicates, seed=own, runner=runner, label="structure"
        )
        grown = np.array(rows)
    if replicates:
        rewired = np.array(_measure_rewired(network, replicates, seed, runner))
    count = len(MEASURES)
    by_model, by_rewiring = (
        predict(observed[:count], rows[:, :count]) if len(rows) else [None] * count
        for rows in (grown, rewired)
    )
    return StructureCheck(
        measures={
            key: MeasureCheck(label, _defined(observed[at]), by_model[at], by_rewiring[at])
            for at, (key, label) in enumerate(MEASURES.items())
        },
        replicates=replicates,
        core=_name_core(network),
        saturation=_saturation_bins(observed[count:], grown[:, count:]),
    )


def _default_replicates(n_edges: int) -> int:
    if not 0 < n_edges <= MOST_EDGES:
        return 0
    return 40 * min(max(_EDGES_IN_ALL_REPLICATES // (40 * n_edges), 1), 5) - 1


def _measures(network: Network) -> FloatArray:
    """`MEASURES`, and then the mean F_i in each bin of degrees; NaN where undefined."""
    if not network.n_edges:
        return np.full(len(MEASURES) + len(_BIN_EDGES), np.nan)
    *statistics, core_size = measure(network, core_size=True)
    named = dict(zip((each.name for each in STATISTICS), statistics, strict=True))
    linked = network.degrees > 0
    saturation = node_saturation(network)[linked]
    bins = np.searchsorted(_BIN_EDGES, network.degrees[linked], side="right") - 1
    counts = np.bincount(bins, minlength=len(_BIN_EDGES))
    means = np.bincount(bins, saturation, len(_BIN_EDGES)) / np.where(counts, counts, np.nan)
    shared = [named[name] for name in ("transitivity", "assortativity", "rich_club")]
    return np.concatenate([shared, [core_size, np.sum(saturation >= CORE_SATURATION)], means])


def _measure_rewired(
    network: Network, replicates: int, seed: int, runner: Runner
) -> list[FloatArray]:
    # Every replicate is one run from a centre that is one run from the data. The data and
    # the replicates are then exchangeable under the null, however slowly the chain mixes.
    centre = rewire(canonical(network), rng=derive_seed(seed, "rewiring"))
    seeds = [derive_seed(seed, "rewiring", index) for index in range(replicates)]
    return runner.map(partial(_rewire_and_measure, centre), seeds, "rewiring")


def _rewire_and_measure(network: Network, seed: int) -> FloatArray:
    return _measures(rewire(network, rng=seed))


def _saturation_bins(observed: FloatArray, grown: FloatArray) -> tuple[SaturationBin, ...]:
    bins = []
    for index, column in enumerate(grown.T):
        values = column[~np.isnan(column)]
        in_model, in_data = 2 * len(values) > len(column), not np.isnan(observed[index])
        if in_model or in_data:
            first, last = int(_BIN_EDGES[index]), int(_BIN_EDGES[index + 1]) - 1
            band = (float(np.median(values)), *central_range(values)) if in_model else (None,) * 3
            bins.append(SaturationBin(first, last, _defined(observed[index]), *band))
    return tuple(bins)


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _name_core(network: Network) -> tuple[CoreNode, ...]:
    saturation = node_saturation(network) if network.n_edges else np.empty(0)
    core = np.flatnonzero(saturation >= CORE_SATURATION)
    nodes = core[np.argsort(-saturation[core], kind="stable")].tolist()
    names, degrees = network.names or range(network.n_nodes), network.degrees
    return tuple(CoreNode(str(names[at]), int(degrees[at]), float(saturation[at])) for at in nodes)

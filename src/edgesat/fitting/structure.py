"""Does a model that was fitted to degrees predict the structure beyond them?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from edgesat.checks import whole_number
from edgesat.engine.ensemble import measure_replicates
from edgesat.engine.rewire import rewire
from edgesat.estimate import LEVEL
from edgesat.io.convert import as_network
from edgesat.measure.saturation import node_saturation, saturation_by_degree
from edgesat.measure.structure import MEASURES, measure_structure, saturated_core
from edgesat.models.catalogue import Model
from edgesat.network import FloatArray, Network
from edgesat.parallel import Runner
from edgesat.seeds import RNGLike, derive_seed, resolve_seed

if TYPE_CHECKING:
    import polars

Outcome = Literal["predicted", "too high", "too low"]
_Measures = dict[str, float | None]

MOST_EDGES = 1_000_000
"""A larger network is compared with simulated ones only if `replicates` asks for it."""

# A two-sided rank test has exactly its level when replicates + 1 is a multiple of this.
_RANKS = round(2 / LEVEL)
_EDGES_IN_ALL_REPLICATES = 200_000
_ROUNDING = 1e-9

# Degrees are binned in thirds of an octave, the last bin ending beyond any possible degree.
_BIN_EDGES = np.unique(np.ceil(2 ** (np.arange(96) / 3))).astype(np.int64)


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """A measure's median and central 95% over simulated networks, and where the data fall.

    `result` is "too high" where the observed value lies above `high`, and "too low"
    where it lies below `low`. `p_value` is two-sided.
    """

    median: float
    low: float
    high: float
    p_value: float
    result: Outcome


@dataclass(frozen=True, kw_only=True)
class MeasureCheck:
    """One measure of the data, against the model and against rewiring. None where undefined."""

    label: str
    observed: float | None
    model: Prediction | None
    rewired: Prediction | None


@dataclass(frozen=True, kw_only=True)
class CoreNode:
    """A node of the saturated core, with its F_i. A node with no name goes by its number."""

    name: str
    degree: int
    saturation: float


@dataclass(frozen=True, kw_only=True)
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
class StructureCheck:
    """Structure that no fit has seen, against a model and against degree-preserving rewiring.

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

    summary: str
    measures: dict[str, MeasureCheck]
    replicates: int
    core: tuple[CoreNode, ...]
    saturation: tuple[SaturationBin, ...]

    def core_table(self) -> polars.DataFrame:
        """The saturated core, with the columns ``name``, ``degree`` and ``saturation``."""
        import polars

        rows = [(node.name, node.degree, node.saturation) for node in self.core]
        schema = {"name": polars.String, "degree": polars.Int64, "saturation": polars.Float64}
        return polars.DataFrame(rows, schema=schema, orient="row")


def compare_structure(
    graph: object,
    model: Model | None,
    *,
    replicates: int | None = None,
    rng: RNGLike = None,
    runner: Runner | None = None,
) -> StructureCheck:
    """Compare a network's structure with a model's, and with its own degrees rewired.

    Parameters
    ----------
    graph : object
        Any network that `fit` takes.
    model : Model or None
        Grown to the number of linked nodes. With None, only rewiring is compared.
    replicates : int, optional
        At least 39. By default 199 for small networks, falling to 39 for large ones.
    """
    network, seed, runner = as_network(graph), resolve_seed(rng), runner or Runner()
    if replicates is None:
        replicates = _default_replicates(network.n_edges)
    else:
        replicates = whole_number("replicates", replicates, least=_RANKS - 1)
    grown: list[tuple[_Measures, FloatArray]] = []
    if model is not None and replicates:
        grown = measure_replicates(
            model,
            int(np.count_nonzero(network.degrees)),
            _measure_with_curve,
            replicates=replicates,
            seed=derive_seed(seed, "structure"),
            runner=runner,
            label="structure of the model",
        )
    rewired = _measure_rewired(network, replicates, seed, runner) if replicates else []
    observed, curve = _measure_with_curve(network)
    measures = {
        key: MeasureCheck(
            label=label,
            observed=observed[key],
            model=_predict(observed[key], [sample[key] for sample, _ in grown]),
            rewired=_predict(observed[key], [sample[key] for sample in rewired]),
        )
        for key, label in MEASURES.items()
    }
    return StructureCheck(
        summary=_summarise(list(measures.values()), network.n_edges),
        measures=measures,
        replicates=replicates,
        core=_name_core(network),
        saturation=_saturation_bins(curve, [sample for _, sample in grown]),
    )


def _default_replicates(n_edges: int) -> int:
    if not 0 < n_edges <= MOST_EDGES:
        return 0
    return _RANKS * min(max(_EDGES_IN_ALL_REPLICATES // (_RANKS * n_edges), 1), 5) - 1


def _measure_with_curve(network: Network) -> tuple[_Measures, FloatArray]:
    """Return the measures, and the mean F_i in each bin of degrees: NaN in an empty one."""
    means = np.full(len(_BIN_EDGES), np.nan)
    if network.n_edges:
        curve = saturation_by_degree(network)
        bins = np.searchsorted(_BIN_EDGES, curve.degrees, side="right") - 1
        totals = np.bincount(bins, curve.saturation * curve.counts)
        means[bins] = totals[bins] / np.bincount(bins, curve.counts)[bins]
    return measure_structure(network), means


def _measure_rewired(
    network: Network, replicates: int, seed: int, runner: Runner
) -> list[_Measures]:
    linked = network.degrees > 0
    numbers = (np.cumsum(linked) - 1).astype(np.int32)
    bare = Network(n_nodes=int(linked.sum()), edges=numbers[network.edges])
    # Every replicate is one run from a centre that is one run from the data. The data and
    # the replicates are then exchangeable under the null, however slowly the chain mixes.
    centre = rewire(bare, rng=derive_seed(seed, "rewiring"))
    seeds = [derive_seed(seed, "rewiring", index) for index in range(replicates)]
    return runner.map(partial(_rewire_and_measure, centre), seeds, "rewiring")


def _rewire_and_measure(network: Network, seed: int) -> _Measures:
    return measure_structure(rewire(network, rng=seed))


def _predict(observed: float | None, samples: Sequence[float | None]) -> Prediction | None:
    values = np.array([value for value in samples if value is not None])
    if observed is None or len(values) < _RANKS - 1:
        return None
    median, low, high = _central_range(values)
    as_high = int(np.sum(values >= observed - _ROUNDING))
    as_low = int(np.sum(values <= observed + _ROUNDING))
    result: Outcome = "predicted"
    if not low - _ROUNDING <= observed <= high + _ROUNDING:
        result = "too high" if observed > high else "too low"
    p_value = min(1.0, 2 * (1 + min(as_high, as_low)) / (1 + len(values)))
    return Prediction(median=median, low=low, high=high, p_value=p_value, result=result)


def _central_range(values: FloatArray) -> tuple[float, float, float]:
    """Return the median, and the two ranked values between which 95% of new ones fall."""
    ranked, rank = np.sort(values), max((len(values) + 1) // _RANKS, 1)
    return float(np.median(ranked)), float(ranked[rank - 1]), float(ranked[-rank])


def _saturation_bins(observed: FloatArray, grown: list[FloatArray]) -> tuple[SaturationBin, ...]:
    bins = []
    for index, column in enumerate(np.reshape(grown, (-1, len(observed))).T):
        values = column[~np.isnan(column)]
        in_model, in_data = 2 * len(values) > len(column), not np.isnan(observed[index])
        if in_model or in_data:
            median, low, high = _central_range(values) if in_model else (None, None, None)
            bins.append(
                SaturationBin(
                    first=int(_BIN_EDGES[index]),
                    last=int(_BIN_EDGES[index + 1]) - 1,
                    observed=float(observed[index]) if in_data else None,
                    median=median,
                    low=low,
                    high=high,
                )
            )
    return tuple(bins)


def _name_core(network: Network) -> tuple[CoreNode, ...]:
    nodes = saturated_core(network).tolist()
    if not nodes:
        return ()
    saturation = node_saturation(network)
    return tuple(
        CoreNode(
            name=str(node if network.names is None else network.names[node]),
            degree=int(network.degrees[node]),
            saturation=float(saturation[node]),
        )
        for node in nodes
    )


def _summarise(checks: list[MeasureCheck], n_edges: int) -> str:
    opening = "Against the model"
    results = [(check.label, check.model.result) for check in checks if check.model]
    if not results:
        opening = "Against rewiring"
        results = [(check.label, check.rewired.result) for check in checks if check.rewired]
    if not results:
        reason = f"more than {MOST_EDGES:,} edges" if n_edges else "no edges"
        return f"Structure was not compared with simulated networks: the data have {reason}."
    wordings = {"predicted": "as predicted", "too high": "higher", "too low": "lower"}
    parts = [
        f"{wording} in {', '.join(labels)}"
        for outcome, wording in wordings.items()
        if (labels := [label for label, result in results if result == outcome])
    ]
    return f"{opening}, the data are {'; '.join(parts)}."

"""The public verbs on histories: which rule made the edges, and which edges come next."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import msgspec

from edgesat.errors import InputError
from edgesat.history.analysis import analyse
from edgesat.history.answers import FEWEST_CHOICES
from edgesat.history.forecast import BackTest, Outlook, back_test, look_ahead
from edgesat.history.result import HistoryFit as HistoryFit
from edgesat.io.convert import as_network
from edgesat.io.options import ReadOptions
from edgesat.io.output import json_kind, write_result
from edgesat.network import Network
from edgesat.report.history import forecast as history_forecast
from edgesat.report.history.plots import plot_outlook
from edgesat.report.history.text import describe
from edgesat.report.style import new_figure
from edgesat.support.checks import whole_number
from edgesat.support.display import shown
from edgesat.support.keywords import spell
from edgesat.support.parallel import Runner, serial_blas
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed
from edgesat.support.text import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EDGES_IN_A_FIT = 200_000
MOST_FORECAST_EDGES = 1_000_000
FORECAST = json_kind("forecast", "edges hubs links back_test")
_SIMULATED_EDGES = 1_000_000


def history_in_fit(network: Network, *, runner: Runner, paper_passed: bool) -> HistoryFit | None:
    """The part ``history`` of a whole fit; None where there is no usable order.

    It reads the choices in the first `EDGES_IN_A_FIT` edges, and depends on no seed.
    """
    if _why_unusable(network):
        return None
    with serial_blas():
        analysis = analyse(network, runner, EDGES_IN_A_FIT)
    return describe(analysis, paper_passed=paper_passed) if analysis else None


def fit_history(
    graph: object,
    *,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    **reading: Unpack[ReadOptions],
) -> HistoryFit:
    """Learn the rule of attachment from the order in which edges formed.

    Parameters
    ----------
    graph : object
        Anything that `as_data` takes, with an order: timed edges, a sequence or a grown network.
    rng, workers, executor, progress : optional
        As for `fit`. The result depends on none of them, and the work stays in this process.
    **reading
        As for `read`; `time` names the time stamps.

    Raises
    ------
    InputError
        Where the data have no order, or their time stamps show no growth.

    Examples
    --------
    >>> from edgesat import grow
    >>> history = fit_history(grow(300, p=1, m=3, rng=1))
    >>> [name for name, answer in history.mechanisms.items() if answer.needed == "yes"]
    ['preference']
    >>> history.p.estimate, history.m.estimate, history.inside_edges
    (1.0, 3.0, 0)
    """
    resolve_seed(rng)
    network = _ordered(graph, reading)
    with running(workers, executor, progress) as runner, serial_blas():
        analysis = analyse(network, runner)
    if analysis is None:
        raise _too_short(network)
    return describe(analysis)


@shown
@dataclass(frozen=True, kw_only=True)
class Forecast(Outlook):
    """A network after its next edges. `Outlook` explains the fields that it shares.

    Attributes
    ----------
    back_test : BackTest or None
        The same forecast of the last edges, beside what happened. None for a short history.
    """

    summary: str
    back_test: BackTest | None
    seed: int

    def to_dict(self) -> dict[str, Any]:
        """What ``edgesat forecast --json`` prints."""
        return msgspec.json.decode(self.to_json(), type=dict[str, Any])

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode()

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the JSON. Only an earlier forecast is replaced, unless `force`."""
        write_result(path, self.to_json() + "\n", FORECAST, force=force)

    def plot(self) -> Figure:
        """Draw the forecast of the degrees beside its back-test."""
        outlooks = [self, self.back_test.outlook] if self.back_test else [self]
        figure = new_figure(1, len(outlooks))
        for outlook, ax in zip(outlooks, figure.axes, strict=True):
            plot_outlook(outlook, ax)
        return figure

    def _rows(self) -> Iterator[tuple[str, object]]:
        yield "new nodes", self.new_nodes
        yield "largest degree", self.max_degree
        yield "humpiness", self.hump.humpiness
        yield "hubs", ", ".join(hub.node for hub in self.hubs[:5])
        yield "likeliest links", ", ".join(f"{x.source}–{x.target}" for x in self.links[:5]) or None
        yield "seed", self.seed


def forecast(
    data: object,
    edges: int,
    *,
    replicates: int | None = None,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    **reading: Unpack[ReadOptions],
) -> Forecast:
    """Forecast a history's next `edges`, and test the method on its last ones.

    Parameters
    ----------
    data : object
        As for `fit_history`.
    edges : int
        How many new edges to look ahead, up to a million.
    replicates : int, optional
        The futures to simulate, 39 or more. By default 199, and fewer beyond 5,000 edges.
    rng, workers, executor, progress : optional
        As for `fit`.
    **reading
        As for `read`; `time` names the time stamps.

    Examples
    --------
    >>> from edgesat import grow
    >>> forecast(grow(100, p=1, m=2, rng=1), 40, replicates=39, rng=1).new_nodes.estimate
    20.0
    """
    count, seed = whole_number("edges", edges, least=1, most=MOST_FORECAST_EDGES), resolve_seed(rng)
    if replicates is None:
        replicates = min(max(_SIMULATED_EDGES // count, 39), 199)
    replicates = whole_number(
        "replicates", replicates, least=39, most=max(100 * _SIMULATED_EDGES // count, 39)
    )
    network = _ordered(data, reading)
    with running(workers, executor, progress) as runner, serial_blas():
        if (outlook := look_ahead(network, count, replicates, seed, runner)) is None:
            raise _too_short(network)
        test = back_test(network, count, replicates, seed, runner)
    return Forecast(
        **vars(outlook), summary=history_forecast.headline(outlook, test), back_test=test, seed=seed
    )


def _ordered(data: object, reading: ReadOptions) -> Network:
    network = as_network(data, **reading)
    if obstacle := _why_unusable(network):
        raise InputError(obstacle)
    return network


def _why_unusable(network: Network) -> str | None:
    if not network.ordered:
        return f"the order of the edges is not known: give it with {spell('time', 'COLUMN')}"
    if network.two_mode:
        return f"the rules are for one kind of node: choose it with {spell('project', 'COLUMN')}"
    if not network.n_edges:
        return "the network has no edges"
    if network.times is not None and network.times[0] == network.times[-1]:
        return "all edges first appear at the same time, so their order is not known"
    return None


def _too_short(network: Network) -> InputError:
    stamps = (
        "" if network.times is None else f" at {counted(len(set(network.times.tolist())), 'time')}"
    )
    return InputError(
        f"the {counted(network.n_edges, 'edge')}{stamps} show too little growth: it takes "
        f"{FEWEST_CHOICES} choices of a partner after the start, in time stamps that do not more "
        "than double the network"
    )

"""The public verbs on histories: which rule made the edges, and which edges come next."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Unpack

from edgesat.api.attributes import mechanisms_with, name_attributes, read_named, set_apart
from edgesat.api.document import Document
from edgesat.errors import InputError
from edgesat.history.analysis import analyse
from edgesat.history.forecast import look_ahead
from edgesat.history.order import is_listed
from edgesat.history.outlook import BackTest, Outlook
from edgesat.history.result import HistoryFit as HistoryFit
from edgesat.history.verdict import FEWEST_CHOICES
from edgesat.io.convert import as_network
from edgesat.io.options import ReadOptions
from edgesat.io.output import json_kind
from edgesat.mechanisms.attribute import Attribute
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.chosen import Names
from edgesat.models.catalogue import mechanisms_named
from edgesat.network import Network
from edgesat.report.history import forecast as history_forecast
from edgesat.report.history.plots import plot_outlook
from edgesat.report.history.text import headline
from edgesat.report.style import Figure, new_figure
from edgesat.support.checks import whole_number
from edgesat.support.keywords import spell
from edgesat.support.parallel import Runner, serial_blas
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed
from edgesat.support.text import counted

MOST_FORECAST_EDGES = 1_000_000
_SIMULATED_EDGES = 1_000_000


def history_in_fit(
    network: Network,
    *,
    runner: Runner,
    all_events: bool = False,
    without: Sequence[str] = (),
    attributes: Sequence[Attribute] = (),
) -> HistoryFit | None:
    """The history of a network, which depends on no seed. None where there is no usable order."""
    if _why_unusable(network):
        return None
    mechanisms = mechanisms_with(attributes)
    with serial_blas():
        fit = analyse(network, mechanisms, runner, all_events, frozenset(without))
    fit = fit and set_apart(fit, attributes)
    return fit and replace(fit, summary=headline(fit))


def fit_history(
    graph: object,
    *,
    all_events: bool = False,
    without: Sequence[str] = (),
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
    all_events : bool, optional
        Score the repeats of a pair too, and not only its first event. This adds `inertia`.
    without : list of str, optional
        Mechanisms to leave out of the rule.
    rng, workers, executor, progress : optional
        As for `fit`. The result depends on none of them, and the work stays in this process.
    **reading
        As for `read`; `time` names the time stamps.

    Raises
    ------
    InputError
        Where the data have no order, or too few choices of a partner.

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
    without, network = mechanisms_named(without, catalogue()), _ordered(graph, reading)
    with running(workers, executor, progress) as runner:
        fit = history_in_fit(network, runner=runner, all_events=all_events, without=without)
    if fit is None:
        raise _too_short(network)
    return fit


@dataclass(frozen=True, kw_only=True)
class Forecast(Outlook, Document):
    """A network after its next edges. `Outlook` explains the fields that it shares.

    Attributes
    ----------
    back_tests : tuple of BackTest
        The same forecast of each of the last few stretches of edges, beside what happened.
    back_test : BackTest or None
        The last of them. None for a short history.
    """

    summary: str
    back_test: BackTest | None
    back_tests: tuple[BackTest, ...] = field(repr=False)
    seed: int

    _saved_as = json_kind("forecast", "edges hubs links back_test")

    def __str__(self) -> str:
        return history_forecast.summarise_forecast(self, self.back_tests, self.summary, self.seed)

    def _content(self) -> object:
        return self

    def _page(self) -> str:
        return history_forecast.render_forecast(self, self.back_tests, self.summary, self.seed)

    def figure(self) -> Figure:
        """Draw the forecast of the degrees beside its back-test."""
        outlooks = [self, self.back_test.outlook] if self.back_test else [self]
        figure = new_figure(1, len(outlooks))
        for outlook, ax in zip(outlooks, figure.axes, strict=True):
            plot_outlook(outlook, ax)
        return figure

    plot = figure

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
    attributes: Names = None,
    position: Names = None,
    born: str | None = None,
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
    attributes, position, born, rng, workers, executor, progress : optional
        As for `fit`. Newcomers take the attributes of earlier nodes.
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
    named = name_attributes(attributes, position, born)
    network, chosen = read_named(as_network(data, **reading), named)
    network = _ordered(network, {})
    if is_listed(network):
        raise InputError("this order shows no growth to continue: edges are listed node by node")
    with running(workers, executor, progress) as runner, serial_blas():
        offered = mechanisms_with(chosen)
        outlook, tests = look_ahead(network, offered, count, replicates, seed, runner)
    if outlook is None:
        raise _too_short(network)
    return Forecast(
        **vars(outlook),
        summary=history_forecast.headline(outlook, tests),
        back_test=tests[-1] if tests else None,
        back_tests=tuple(tests),
        seed=seed,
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
    stamps = "" if network.times is None else f" at {counted(len({*network.times}), 'time')}"
    return InputError(
        f"the {counted(network.n_edges, 'edge')}{stamps} show too little growth: it takes "
        f"{FEWEST_CHOICES} choices of a partner after the start, in time stamps that do not more "
        "than double the network"
    )

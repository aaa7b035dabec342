"""Does the network of a sequence differ from those of its symbols shuffled within bouts?

A run of one symbol makes no edge, so it moves as one symbol, and no shuffle puts two equal
symbols side by side. Independent draws, whether or not their runs were merged in recording,
are uniform over such orders, given the symbols of each bout and its last one.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import special

from edgesat.answers import Answer
from edgesat.engine._primitives import draw_below, link
from edgesat.engine.workspace import choose_link_store, empty_links
from edgesat.network import FloatArray, IntArray, Network
from edgesat.support.estimate import LEVEL, central_range
from edgesat.support.jit import Array, Word, kernel
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

FEWEST_MOVABLE = 50
"""With fewer symbols that a shuffle can move, finding no difference says nothing."""

_GAP = -1
_SYMBOLS_IN_ALL_SHUFFLES = 8_000_000
_SYMBOLS_PER_TASK = 500_000
# With fewer, a p-value could never be clearly below the level.
_FEWEST_SHUFFLES, _MOST_SHUFFLES = 79, 999
_SWEEPS = 4

Symbols = NDArray[np.int32]


@dataclass(frozen=True)
class Shuffled:
    """A measure of the network, with its median and central 95% over the shuffles."""

    observed: float
    median: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class SequenceTest:
    """The network of a sequence against those of its symbols shuffled within bouts."""

    # Whether they differ. Unknown for short sequences, and where `p_value` is within its Monte
    # Carlo error of 5%.
    beyond_frequencies: Answer
    summary: str = ""
    p_value: float
    shuffles: int
    symbols: int
    bouts: int
    movable: int  # The runs of one symbol that a shuffle can move.
    # ``edges``, ``largest_degree``, ``degree_spread`` (standard deviation over mean) and
    # ``partners`` (the root mean square of each symbol's standardised degree).
    measures: dict[str, Shuffled]
    degrees: tuple[int, ...]
    survival: tuple[Shuffled, ...]  # The share of symbols above each of `degrees`.


@dataclass(frozen=True, eq=False)
class Runs:
    """Bouts with their runs merged, end to end, and a gap on both sides of each."""

    symbols: Symbols
    firsts: IntArray
    lasts: IntArray

    @classmethod
    def of(cls, bouts: tuple[Symbols, ...]) -> "Runs":
        gaps = np.cumsum([0, *map(len, bouts)])
        joined = np.insert(np.concatenate(bouts), gaps, _GAP)
        symbols = joined[np.append(True, np.diff(joined) != 0)].astype(np.int32)
        gaps = np.flatnonzero(symbols == _GAP)
        long = np.diff(gaps) > 3
        return cls(symbols, gaps[:-1][long] + 1, gaps[1:][long] - 1)

    def shuffled(self, key: int) -> "Runs":
        """Take one step of a reversible chain that nearly forgets where it was."""
        symbols = self.symbols.copy()
        _swap(symbols, self.firsts, self.lasts, np.uint64(key))
        return Runs(symbols, self.firsts, self.lasts)

    def degrees(self, n_symbols: int) -> Symbols:
        length, degrees = len(self.symbols), np.zeros(n_symbols, np.int32)
        side = n_symbols if choose_link_store(n_symbols, length) == "matrix" else 0
        _count_partners(self.symbols, empty_links(side, length), side, degrees)
        return degrees


def shuffle_sequence(network: Network, seed: int, runner: Runner) -> SequenceTest | None:
    """Rank the network among its shuffles. None unless it was read from sequences."""
    if network.sequences is None or not network.n_edges:
        return None
    runs = Runs.of(network.sequences)
    length, movable = len(runs.symbols), int((runs.lasts - runs.firsts).sum())
    count = int(np.clip(_SYMBOLS_IN_ALL_SHUFFLES // length, _FEWEST_SHUFFLES, _MOST_SHUFFLES))
    keys = np.random.PCG64(derive_seed(seed, "shuffles")).random_raw(count)
    tasks = np.array_split(keys, min(count, 1 + count * length // _SYMBOLS_PER_TASK))
    # The data and the shuffles are each one step from a hub, and so are exchangeable
    # however slowly the chain mixes (Besag and Clifford, 1989).
    hub = runs.shuffled(derive_seed(seed, "hub"))
    parts = runner.map(partial(_degrees_around, hub, network.n_nodes), tasks, "shuffling")
    degrees = np.vstack([network.degrees.astype(np.int32), *parts])

    measures = _measures(degrees)
    table = np.column_stack(list(measures.values()))
    scores = (table - table.mean(axis=0)) / (table.std(axis=0) + 1e-6)
    distances = np.maximum(np.abs(scores[:, :-1]).max(axis=1), scores[:, -1])
    as_far = int(np.sum(distances[1:] >= distances[0] - 1e-9))
    grid = np.unique(np.geomspace(1, degrees.max() + 1, 80).astype(int)) - 1
    return SequenceTest(
        beyond_frequencies=_answer(as_far, count, movable),
        p_value=(1 + as_far) / (1 + count),
        shuffles=count,
        symbols=sum(map(len, network.sequences)),
        bouts=len(network.sequences),
        movable=movable,
        measures={name: _among_shuffles(values) for name, values in measures.items()},
        degrees=tuple(grid.tolist()),
        survival=tuple(_among_shuffles((degrees > k).mean(axis=1)) for k in grid),
    )


def _degrees_around(hub: Runs, n_symbols: int, keys: NDArray[np.uint64]) -> Symbols:
    return np.array([hub.shuffled(key).degrees(n_symbols) for key in keys.tolist()])


def _measures(degrees: Symbols) -> dict[str, FloatArray]:
    # The added variance keeps symbols whose degree hardly ever changes from ruling the sum.
    surprise = (degrees - degrees.mean(axis=0)) ** 2 / (degrees.var(axis=0) + 0.25)
    return {
        "edges": degrees.sum(axis=1) / 2,
        "largest_degree": degrees.max(axis=1).astype(float),
        "degree_spread": degrees.std(axis=1) / degrees.mean(axis=1),
        "partners": np.sqrt(surprise.mean(axis=1)),
    }


def _answer(as_far: int, shuffles: int, movable: int) -> Answer:
    at_most = special.bdtr(as_far, shuffles, LEVEL)
    if at_most < LEVEL / 2:
        return "yes"
    return "no" if at_most > 1 - LEVEL / 2 and movable >= FEWEST_MOVABLE else "unknown"


def _among_shuffles(values: FloatArray) -> Shuffled:
    return Shuffled(float(values[0]), float(np.median(values[1:])), *central_range(values[1:]))


@kernel
def _swap(symbols: Array, firsts: Array, lasts: Array, stream: Word) -> None:
    """Offer each place a swap, up and down its bout, and undo those that make a run."""
    for bout in range(len(firsts)):
        first, size = firsts[bout], lasts[bout] - firsts[bout]
        for sweep in range(_SWEEPS):
            for step in range(size):
                i = first + (step if sweep % 2 else size - 1 - step)
                stream, offset = draw_below(stream, size)
                j = first + np.int64(offset)
                a, b = symbols[i], symbols[j]
                symbols[i], symbols[j] = b, a
                run_at_i = (symbols[i - 1] == b) | (symbols[i + 1] == b)
                if run_at_i | (symbols[j - 1] == a) | (symbols[j + 1] == a):
                    symbols[i], symbols[j] = a, b


@kernel
def _count_partners(symbols: Array, links: Array, side: int, degrees: Array) -> None:
    for place in range(len(symbols) - 1):
        a, b = symbols[place], symbols[place + 1]
        if min(a, b) != _GAP and link(links, side, a, b):
            degrees[a] += 1
            degrees[b] += 1

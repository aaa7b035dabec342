"""Regress whether a pair is linked, with errors that allow for pairs that share a node."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.special import poch

from edgesat.network import FloatArray, Network, arc_keys, pair_keys
from edgesat.support.jit import Array
from edgesat.support.parallel import stop_if_abandoned

_FEWEST_DRAWN, _DRAWN_PER_EDGE = 150_000, 3
_MOST_STEPS, _SETTLED = 100, 3e-3
_PAIRS_AT_ONCE = 20_000
_PRECISION = 1 / 3**2
"""Of the prior: a factor of 400 is two standard deviations."""
_LARGEST_LOG = 6.0


class Pairs:
    """Every pair of nodes; or, of a large network, the linked pairs and a sample of the rest.

    With direction, the second half of the rows reverses the first. `sampled` is the chance that
    a row would be here if it were not linked, and `weights` count the pairs that each stands for.
    """

    def __init__(self, network: Network, known: Sequence[Array] = ()) -> None:
        n, count = network.n_nodes, max(_FEWEST_DRAWN, _DRAWN_PER_EDGE * network.n_edges)
        if n * (n - 1) // 2 <= count + network.n_edges:
            ends = np.column_stack(np.triu_indices(n, 1))
            sampled = np.ones(len(ends))
        else:  # Pairs of well-linked nodes say most. No answer depends on the fit's seed.
            shares = (network.degrees / network.degrees.sum() + 1 / n) / 2
            drawn = np.random.default_rng(0).choice(n, (count, 2), p=shares)
            keys = np.unique(pair_keys(np.vstack([network.edges, drawn[np.ptp(drawn, 1) > 0]])))
            ends = np.column_stack(np.divmod(keys, 2**32))
            sampled = -np.expm1(-2 * count * shares[ends].prod(axis=1))
        if network.arcs is None:
            linked = np.isin(pair_keys(ends), pair_keys(network.edges))
        else:
            ends = np.vstack([ends, ends[:, ::-1]])
            linked = np.isin(arc_keys(ends), arc_keys(network.arcs))
            sampled = np.where(np.roll(linked, len(sampled)), 1, np.tile(sampled, 2))
        self.network, self.roles, self.ends = network, 1 + network.directed, ends
        self.linked, self.sampled = linked.astype(np.float64), sampled
        self.weights = np.where(linked, 1, 1 / sampled)
        self.reverse = np.roll(self.linked, len(ends) // 2) * network.directed
        self.blanks = [~each[ends].all(axis=1) for each in known if not each.all()]

    def totals(self, values: Array) -> Array:
        """Each node's sum over its pairs, with a row for each role."""
        sums = np.array([np.bincount(end, values, self.network.n_nodes) for end in self.ends.T])
        return sums if self.network.directed else sums.sum(axis=0, keepdims=True)

    def shared_partners(self, born: FloatArray | None = None) -> Array:
        """With births, only those who were there when the later of the two came."""
        links, once = self.network.to_scipy(), self.ends[: len(self.ends) // self.roles]
        met = links.copy()
        if born is not None:
            once = np.take_along_axis(once, np.argsort(born[once], axis=1), axis=1)
            met.data[born[met.indices] > np.repeat(born, self.network.degrees)] = 0
        blocks = np.array_split(once, len(once) // _PAIRS_AT_ONCE + 1)
        counts: Array = [(links[each[:, 0]] * met[each[:, 1]]).sum(axis=1) for each in blocks]
        return np.tile(np.concatenate(counts), self.roles)

    def regress(
        self, columns: list[Array], kinds: Array = None, frailty: float = 0, parts: Array = None
    ) -> "Regression":
        """Regress links on `columns` and each node's popularity, or their number on nodes' `kinds`.

        With `parts`, each row of the columns is only a share of a pair: see `earlier_partners`.
        """
        rows, shares = parts or (np.arange(len(self.ends)), 1 if kinds is None else self.weights)
        nodes = sparse.csr_array(sparse.eye_array(self.network.n_nodes) if kinds is None else kinds)
        one, other = (nodes[end] for end in self.ends[rows].T)
        first = sparse.csr_array(np.reshape(columns, (len(columns), len(rows))).T)
        # All pairs have a level, and those with a blank have one more.
        levels = sparse.csr_array(np.column_stack([np.ones(len(self.ends)), *self.blanks])[rows])
        by_role = [one, other] if self.network.directed else [one + other]
        design = sparse.hstack([first, *by_role, levels], "csr")
        return Regression(self, design, rows, shares, frailty if kinds is None else None)


def earlier_partners(shared: Array, *, has_births: bool) -> tuple[Array, Array, Array]:
    """Split each pair by how many partners it shared before its own turn, over all orders.

    Returns each part's pair, its level (0, 1, 2–3, 4–7, ...) and its chance. A partner needs both
    links made, or with births one, by a uniform time: so their number is beta-binomial.
    """
    counts, shape = np.arange(shared.max() + 1)[:, None], 1 if has_births else 1 / 2
    tops = np.append(-1, 2 ** np.arange(len(counts).bit_length() + 1) - 1)
    at_most = poch(np.minimum(tops, counts) + 1, shape) / poch(counts + 1, shape)
    parts = sparse.csr_array(np.diff(at_most))[shared].tocoo()
    return parts.row, parts.col, parts.data


class Regression:
    """The log of the rate at which a pair meets, as a sum of the columns of `design`.

    A pair is linked once it has met, and its rate has a hidden gamma factor whose variance is
    `frailty`. With None, rates are mean numbers of links. Each row of `design` is a `share` of
    the pair in `rows`. Coefficients have a normal prior, so that the peak is finite whatever the
    data, and every step is halved until it climbs.
    """

    def __init__(
        self, pairs: Pairs, design: Array, rows: Array, shares: Array, frailty: float | None
    ) -> None:
        self.pairs, self.design, self.rows = pairs, design, rows
        self.shares, self.frailty = shares, frailty
        # The prior is centred on the rates that the degrees give, or else their mean.
        links = pairs.totals(pairs.linked) + 1e-9
        links = links if frailty is not None else np.full_like(links, links.mean())
        self.offset = np.log(links[0, pairs.ends[rows, 0]] * links[-1, pairs.ends[rows, 1]])
        self.offset -= np.log(links[0].sum())
        prior, across = _PRECISION * sparse.eye_array(design.shape[1]), design.T.tocsr()
        weighed = across.copy()
        height = self._move_to(np.zeros(design.shape[1]))
        for _ in range(_MOST_STEPS):
            stop_if_abandoned()
            weighed.data = across.data * self.slopes[across.indices]
            self.curvature = weighed @ design + prior
            score = across @ self.residuals - _PRECISION * self.values
            step, start, before = self._solve(score), self.values, height
            if score @ step < _SETTLED:
                break
            while (height := self._move_to(start + step)) < before:
                step /= 2

    def _move_to(self, values: FloatArray) -> float:
        """Set each row's score, its slope and its variance, and return the log posterior."""
        self.values, linked, shares = values, self.pairs.linked[self.rows], self.shares
        logs = np.clip(self.offset + self.design @ values, -100, _LARGEST_LOG)
        self.rates = rates = np.exp(logs)
        if self.frailty is None:
            fits = linked * logs - rates
            self.slopes, self.residuals = shares * rates, shares * (linked - rates)
            self.noise = self.slopes * np.maximum(1 - rates, 0)
        else:  # Sampling shifts the odds by a known factor (Prentice and Pyke 1979).
            lost = self.frailty * rates
            meetings = np.log1p(lost) / self.frailty if self.frailty else rates
            met, unmet = -np.expm1(-meetings), np.exp(-meetings) * self.pairs.sampled[self.rows]
            means, pull = met / (met + unmet), rates / (1 + lost) / met
            fits = np.where(linked, np.log(met), -meetings) - np.log(met + unmet)
            self.slopes = self.noise = shares * means * (1 - means) * pull**2
            self.residuals = shares * (linked - means) * pull
        return float(np.sum(shares * fits) - _PRECISION * values @ values / 2)

    def _solve(self, right: FloatArray) -> FloatArray:
        scale = sparse.diags_array(1 / self.curvature.diagonal())
        return np.asarray(cg(self.curvature, right, rtol=1e-7, M=scale)[0])

    def estimate(self, first: int, contrast: Array = (1,)) -> tuple[float, float]:
        """A weighted sum of the coefficients from `first` on, and its standard error.

        Errors that are summed by node miss the hubs that a small category happens to lack, and
        errors from one spread for all nodes miss those that it has. So the larger is taken.
        """
        pairs, whole = self.pairs, np.zeros(len(self.values))
        whole[first : first + len(contrast)] = contrast
        sway = self.design @ (solved := self._solve(whole))
        of_rows = self.residuals * sway, self.residuals, self.slopes, self.slopes * sway, self.noise
        scores, *of_pairs = (np.bincount(self.rows, each) for each in of_rows)
        left, due, swayed, noise = map(pairs.totals, of_pairs)
        by_pair = np.sum(scores.reshape(pairs.roles, -1).sum(axis=0) ** 2)
        by_node = np.sum(pairs.totals(scores).sum(axis=0) ** 2) - by_pair
        spread = (left @ left.T - np.diag(noise.sum(axis=1))) / (due @ due.T)
        pooled = max(by_pair, self.noise @ sway**2) + max(np.sum(spread * (swayed @ swayed.T)), 0)
        variance = max(by_node, pooled) + _PRECISION * solved @ solved
        return float(whole @ self.values), float(np.sqrt(variance))

"""Regress whether a pair is linked, with errors that allow for pairs that share a node."""

from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from edgesat.network import FloatArray, Network, arc_keys, pair_keys
from edgesat.support.jit import Array
from edgesat.support.parallel import stop_if_abandoned

Sparse: TypeAlias = "sparse.csr_array[np.float64]"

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

    def __init__(self, network: Network) -> None:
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

    def by_role(self, of_nodes: Sparse) -> Sparse:
        """Turn columns on nodes into columns on pairs: summed, or for sender and receiver apart."""
        one, other = of_nodes[self.ends[:, 0]], of_nodes[self.ends[:, 1]]
        return sparse.hstack([one, other], "csr") if self.network.directed else one + other

    def totals(self, values: FloatArray) -> FloatArray:
        """Each node's sum over its pairs, with a row for each role."""
        sums: FloatArray = np.array(
            [np.bincount(end, values, self.network.n_nodes) for end in self.ends.T]
        )
        return sums if self.network.directed else sums.sum(axis=0, keepdims=True)

    def shared_partners(self) -> FloatArray:
        links, once = self.network.to_scipy(), self.ends[: len(self.ends) // self.roles]
        blocks = np.array_split(once, len(once) // _PAIRS_AT_ONCE + 1)
        counts: list[Array] = [
            (links[each[:, 0]] * links[each[:, 1]]).sum(axis=1) for each in blocks
        ]
        return np.tile(np.concatenate(counts), self.roles).astype(float)


class Regression:
    """The log of the rate at which a pair meets, as a sum of the columns of `design`.

    If it `saturates`, a pair is linked once it has met, with the chance 1 − exp(−rate). If not,
    rates are mean numbers of links. Each coefficient has a normal prior, so that the peak is
    finite whatever the data, and every step is halved until it climbs.
    """

    def __init__(self, pairs: Pairs, design: Sparse, offset: Array, *, saturates: bool) -> None:
        self.pairs, self.design, self.offset, self.saturates = pairs, design, offset, saturates
        self.weights = np.ones(len(offset)) if saturates else pairs.weights
        prior, across = _PRECISION * sparse.eye_array(design.shape[1]), design.T.tocsr()
        height = self._move_to(np.zeros(design.shape[1]))
        for _ in range(_MOST_STEPS):
            stop_if_abandoned()
            self.curvature = across @ (sparse.diags_array(self.slopes) @ design) + prior
            score = across @ self.residuals - _PRECISION * self.values
            step, start, before = self._solve(score), self.values, height
            if score @ step < _SETTLED:
                break
            while (height := self._move_to(start + step)) < before:
                step /= 2

    def _move_to(self, values: FloatArray) -> float:
        """Set each pair's score, its slope and its variance, and return the log posterior."""
        self.values, linked = values, self.pairs.linked
        logs = np.clip(self.offset + self.design @ values, -100, _LARGEST_LOG)
        self.rates = rates = np.exp(logs)
        if self.saturates:  # Sampling shifts the odds by a known factor (Prentice and Pyke 1979).
            met, unmet = -np.expm1(-rates), np.exp(-rates) * self.pairs.sampled
            means, pull = met / (met + unmet), rates / met
            fits = np.where(linked, np.log(met), -rates) - np.log(met + unmet)
            self.slopes = self.noise = means * (1 - means) * pull**2
            self.residuals = (linked - means) * pull
        else:
            fits, self.slopes = self.weights * (linked * logs - rates), self.weights * rates
            self.noise = self.slopes * np.maximum(1 - rates, 0)
            self.residuals = self.weights * (linked - rates)
        return float(fits.sum() - _PRECISION * values @ values / 2)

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
        by_pair = np.sum((self.residuals * sway).reshape(pairs.roles, -1).sum(axis=0) ** 2)
        by_node = np.sum(pairs.totals(self.residuals * sway).sum(axis=0) ** 2) - by_pair
        left, due, swayed = map(pairs.totals, (self.residuals, self.slopes, self.slopes * sway))
        spread = (left @ left.T - np.diag(pairs.totals(self.noise).sum(axis=1))) / (due @ due.T)
        pooled = max(by_pair, self.noise @ sway**2) + max(np.sum(spread * (swayed @ swayed.T)), 0)
        variance = max(by_node, pooled) + _PRECISION * solved @ solved
        return float(whole @ self.values), float(np.sqrt(variance))

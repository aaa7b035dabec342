"""Homophily, sociality and reciprocity in a finished network, from regressions over its pairs.

Homophily is net of each node's own popularity and of the other attributes, and must outlast shared
partners too. Sociality is popularity itself, so it has regressions of its own.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from edgesat.answers import SURE, Evidence, MechanismAnswer, decide
from edgesat.mechanisms.attribute import Attribute
from edgesat.mechanisms.closure import CLOSURE
from edgesat.mechanisms.homophily import homophily
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.reciprocity import RECIPROCITY
from edgesat.mechanisms.sociality import FEWEST_NODES, contrasts, sociality
from edgesat.network import FloatArray, Network
from edgesat.snapshot.attributes.mixing import classes_of, mixing_of
from edgesat.snapshot.attributes.regression import Pairs, Regression, Sparse
from edgesat.snapshot.attributes.result import AttributeAnswers, Sociality
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.jit import Array
from edgesat.support.text import number

STRONG = 0.01
"""The p-value that counts as strong evidence. A fit asks several such questions at once."""
_REACH = float(ndtri(1 - LEVEL / 2)) * np.array([0, -1, 1])
MOST_EDGES = 1_000_000
_UNLIKE = 0.1  # The quantile of likeness down to which links are thinned.
_CROWDING = 1 / 3
"""Where partners are local, the sociable run out of each other, by up to this of sociality."""
_BY_CLOSURE = "There is a sign of it, but shared partners could account for that."
_BY_CROWDING = "Sociable nodes run out of partners of their own kind, which could account for it."
_BY_HOMOPHILY = "It depends on whether homophily adds links, or only steers them (then {} times)."
_TOO_FEW = f"No category has {FEWEST_NODES} nodes, and as many outside it."


class Effects:
    """The regressions of one network, each made when it is first needed."""

    def __init__(
        self, network: Network, attributes: Sequence[Attribute], without: Collection[str] = ()
    ) -> None:
        self.network, self.attributes, self.without = network, attributes, without
        self.kinds = [_kinds(each) for each in attributes]

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.network)

    @cached_property
    def alike(self) -> list[FloatArray]:
        columns = [each.likeness(self.pairs.ends) for each in self.attributes]
        return [column - column.mean() * (column.min() < 0) for column in columns]

    @cached_property
    def answers(self) -> dict[str, AttributeAnswers]:
        return {each.name: self._answers(at) for at, each in enumerate(self.attributes)}

    @property
    def homophily(self) -> FloatArray:
        return self._of_choice.values[: len(self.alike)]

    def reciprocity(self) -> MechanismAnswer:
        """Its size is the share of links that would be missing, were none an answer."""
        log, error = self._with_closure.estimate(len(self.alike))
        most = 1 - self.network.n_edges / len(self.network.links)
        factors, small = np.exp(log + _REACH * error), RECIPROCITY.effect.small
        sizeable = ndtr((log + np.log(1 - small / most)) / error) if most > small else 0.0
        ends = most + _REACH * (1 - most) * np.sqrt(most * (1 - 2 * most) / self.network.n_edges)
        share = _estimate(log, error, lambda logs: ends.clip(0) * (-np.expm1(-logs)).clip(0))
        found = _decided(RECIPROCITY, share, min(2 * ndtr(-log / error), 1), sizeable)
        factor, low, high = (number(each, 2) for each in factors)
        against = (
            f"A link the other way makes one {factor} times as likely ({low} to {high}), beyond "
            "how much each node sends and receives, shared partners and any named attributes."
        )
        return replace(found, reason=f"{found.reason} {against}") if most else found

    def neutral(self) -> Network:
        """The network with its links thinned, so that like pairs are no likelier than unlike."""
        logs = self.homophily @ np.array(self.alike)
        luck = np.random.default_rng(0).random(len(logs))
        kept = luck < np.exp(np.quantile(logs, _UNLIKE) - logs)
        edges = np.sort(self.pairs.ends[kept & (self.pairs.linked > 0)], axis=1)
        return Network(n_nodes=self.network.n_nodes, edges=np.unique(edges, axis=0))

    def _answers(self, at: int) -> AttributeAnswers:
        attribute = self.attributes[at]
        roles = [[0.5, 0.5], [1.0, 0.0], [0.0, 1.0]] if self.network.directed else [[1.0]]
        sociable = [self._sociality(at, each) for each in roles if attribute.reading != "position"]
        crowding = _CROWDING * max(
            (abs(x.effect.estimate) for x in sociable if x.effect), default=0
        )
        log, error = self._of_choice.estimate(at)
        alike = _weighed(homophily(attribute), log, error)
        beyond = _estimate(*self._with_closure.estimate(at))
        if alike.needed == "yes" and min(log * beyond.low, log * beyond.high) <= 0:
            alike = doubted(alike, _BY_CLOSURE)
        elif alike.needed == "yes" and -crowding < _estimate(log, error).high < 0:
            alike = doubted(alike, _BY_CROWDING)
        overall, sending, receiving = (*sociable, None, None, None)[:3]
        return AttributeAnswers(
            reading=attribute.reading,
            labels=attribute.labels,
            deviation=attribute.deviation,
            blanks=int(np.sum(~attribute.is_known)),
            homophily=alike,
            beyond_closure=None if CLOSURE.name in self.without else beyond,
            mixing=mixing_of(attribute, self.pairs, -np.expm1(-self._of_choice.rates)),
            classes=classes_of(attribute, self.network),
            sociality=overall,
            sending=sending,
            receiving=receiving,
        )

    def _sociality(self, at: int, roles: Sequence[float]) -> Sociality:
        """The clearest contrast, with its p-value multiplied by the number tried."""
        found, parts = [], [np.zeros(each.shape[1]) for each in self.kinds]
        for category, scores in (tried := contrasts(self.attributes[at])).items():
            # The slope of the nodes' fitted log rates on the scores.
            parts[at] = np.asarray(self.kinds[at].T @ scores) / (scores @ scores)
            weights = np.outer(roles, np.concatenate(parts)).ravel()
            adding, steering = self._by_kinds
            both = adding.estimate(len(self.alike), weights), steering.estimate(0, weights)
            mechanism = sociality(self.attributes[at], category, scores)
            answer, check = (_weighed(mechanism, *each, len(tried)) for each in both)
            agree = answer.needed == check.needed and both[0][0] * both[1][0] > 0
            if "yes" in (answer.needed, check.needed) and not agree:
                answer = doubted(answer, _BY_HOMOPHILY.format(number(np.exp(both[1][0]), 2)))
            found.append(Sociality(**vars(answer), category=category))
        return clearest(found)

    @cached_property
    def _of_choice(self) -> Regression:
        return self._by_nodes(self.alike)

    @cached_property
    def _with_closure(self) -> Regression:
        """Like nodes come to share partners, so this understates homophily: it is only a check."""
        pairs, columns = self.pairs, [*self.alike]
        if self.network.directed:
            columns.append(np.roll(pairs.linked, len(pairs.linked) // 2))
        if CLOSURE.name not in self.without:
            shared = pairs.shared_partners()
            columns += [np.log1p(shared), 1.0 * (shared > 0)]
        return self._by_nodes(columns)

    def _by_nodes(self, columns: list[FloatArray]) -> Regression:
        pairs, network = self.pairs, self.network
        # Hubs may seek or shun each other, which a sociable minority would pass off as homophily.
        size = np.log(np.maximum(network.degrees, 1))
        columns = [*columns, (size - np.average(size, weights=network.degrees))[pairs.ends].prod(1)]
        links = np.log(pairs.totals(pairs.linked) + 1e-9)
        offset = links[0, pairs.ends[:, 0]] + links[-1, pairs.ends[:, 1]]
        own = pairs.by_role(sparse.eye_array(network.n_nodes, format="csr"))
        offset -= np.log(2 * pairs.linked.sum() / pairs.roles)
        return Regression(pairs, self._design(columns, own), offset, saturates=True)

    @cached_property
    def _by_kinds(self) -> list[Regression]:
        """As if homophily added links, and most to a large category; and as if it only steered."""
        pairs, kinds = self.pairs, self.pairs.by_role(sparse.hstack(self.kinds, "csr"))
        offset = np.full(len(pairs.linked), np.log(pairs.linked.sum() / pairs.weights.sum()))
        designs = self._design(self.alike, kinds), self._design([], kinds)
        return [Regression(pairs, design, offset, saturates=False) for design in designs]

    def _design(self, of_pairs: list[FloatArray], of_nodes: Sparse) -> Sparse:
        """The last columns give a level to all pairs, and to those with a blank."""
        blank = [~each.is_known[self.pairs.ends].all(axis=1) for each in self.attributes]
        levels = np.column_stack([np.ones(of_nodes.shape[0]), *filter(np.any, blank)])
        first = [sparse.csr_array(np.column_stack(of_pairs))] if of_pairs else []
        return sparse.csr_array(sparse.hstack([*first, of_nodes, sparse.csr_array(levels)]))


def clearest(found: Sequence[Sociality]) -> Sociality:
    """Of one attribute's contrasts, the surest `yes`. The answer is `no` only if each is."""

    def clarity(each: Sociality) -> tuple[int, float]:
        size = each.effect
        ratio = abs(size.estimate) / (size.high - size.low + 1e-9) if size else 0
        return ("no", "unknown", "yes").index(each.needed), ratio

    too_few = Sociality(needed="unknown", reason=_TOO_FEW, effect=None)
    return max(found, key=clarity, default=too_few)


def _kinds(attribute: Attribute) -> Sparse:
    """Columns on nodes: one for each category, or the number, or none for a position."""
    n, known = len(attribute.values), np.flatnonzero(attribute.is_known)
    if attribute.reading == "categories":
        places = known, attribute.values[known, 0].astype(int)
        return sparse.csr_array((np.ones(len(known)), places), shape=(n, len(attribute.labels)))
    scores = contrasts(attribute)[None] if attribute.reading == "number" else np.zeros(n)
    return sparse.csr_array(scores[:, None])


def _weighed(mechanism: Mechanism, log: float, error: float, tried: int = 1) -> MechanismAnswer:
    sizeable = ndtr((np.array([log, -log]) - mechanism.effect.small) / error).sum()
    p_value = min(2 * tried * ndtr(-abs(log) / error), 1)
    return _decided(mechanism, _estimate(log, error), p_value, sizeable)


def _decided(mechanism: Mechanism, size: Estimate, p: float, sizeable: float) -> MechanismAnswer:
    """Put a p-value on the scale of the one rule for answers. It is not given as a probability."""
    chance = np.interp(p, [0, STRONG, LEVEL, 1], [1, SURE, 1 / 2, 0])
    evidence = Evidence(
        mechanisms=[mechanism],
        sets=np.array([[True], [False]]),
        weights=np.array([chance, 1 - chance]),
        sizeable={mechanism.name: float(sizeable)},
        effects={mechanism.name: size},
        remedy="A larger network could decide it.",
    )
    return decide(evidence, {}).mechanisms[mechanism.name]


def _estimate(log: float, error: float, told: Callable[[Array], Array] = np.array) -> Estimate:
    value, low, high = (told(log + _REACH * error).round(4) + 0.0).tolist()
    return Estimate(estimate=value, low=low, high=high)


def doubted(answer: MechanismAnswer, reason: str) -> MechanismAnswer:
    effect = answer.effect and replace(answer.effect, determined=False)
    return replace(answer, needed="unknown", reason=reason, effect=effect)

"""Homophily, sociality and reciprocity in a finished network, from regressions over its pairs.

A snapshot seldom shows whether its triangles come from friends of friends or from hidden groups,
or whether homophily adds links or only steers them. So an effect is estimated under both
accounts: the first gives its size, and its answer and interval must hold for either.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import chndtrix, ndtr, ndtri

from edgesat.answers import SURE, Evidence, MechanismAnswer, decide
from edgesat.measure.sketch import MOST_NODES
from edgesat.mechanisms.attribute import Attribute, likenesses
from edgesat.mechanisms.chosen import Names, as_names, choose_attributes
from edgesat.mechanisms.homophily import homophily
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.reciprocity import RECIPROCITY
from edgesat.mechanisms.sociality import FEWEST_NODES, contrasts, socialities
from edgesat.network import FloatArray, Network
from edgesat.snapshot.attributes.mixing import classes_of, mixing_of
from edgesat.snapshot.attributes.regression import Pairs, Regression, earlier_partners
from edgesat.snapshot.attributes.result import AttributeAnswers, Sociality
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.jit import Array
from edgesat.support.text import number

STRONG = 0.01
"""The p-value that counts as strong evidence. A fit asks several such questions at once."""
_REACH = float(ndtri(1 - LEVEL / 2)) * np.array([0, -1, 1])
_UNLIKE = 0.1  # The quantile of likeness down to which links are thinned.
_FAR = 3  # Accounts whose midpoint is so many errors from each give two one-sided intervals.
_BY_STRUCTURE = "It depends on whether friends of friends or hidden groups made the triangles."
_BY_HOMOPHILY = "It depends on whether homophily adds links, or only steers them."
_AGAINST = (
    "A link the other way makes one {} times as likely ({} to {}), beyond how much each node sends "
    "and receives, shared partners and any named attributes."
)
_DIRECTED = {"sociality": [0.5, 0.5], "sending": [1.0, 0.0], "receiving": [0.0, 1.0]}
_TOO_FEW = f"No category has {FEWEST_NODES} nodes, and as many outside it."


def attributes_of(network: Network, names: Names, position: Names, born: Names) -> list[Attribute]:
    """Those that a user names. Births are one more number."""
    births = as_names(born)
    others = [name for name in as_names(names) if name not in births]
    chosen = choose_attributes(network, [*others, *(f"{x}:number" for x in births)], position)
    return [replace(each, is_birth=each.name in births) for each in chosen]


@dataclass(eq=False)
class Effects:
    """The regressions of one network, each made when it is first needed."""

    network: Network
    attributes: Sequence[Attribute]
    without: Collection[str] = ()

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.network, [each.is_known for each in self.attributes])

    @cached_property
    def alike(self) -> list[FloatArray]:
        columns = [likenesses(each.notes, self.pairs.ends) for each in self.attributes]
        return [column - column.mean() * (column.min() < 0) for column in columns]

    @cached_property
    def answers(self) -> dict[str, AttributeAnswers]:
        if not self.attributes:
            return {}
        found, roles = {}, _DIRECTED if self.network.directed else {"sociality": [1.0]}
        drawn = (self.network.degrees > 0) & (np.count_nonzero(self.network.degrees) <= MOST_NODES)
        # Pairs that a hidden group has linked cannot show a preference too.
        with_groups = self.pairs.regress(self.alike, frailty=self._frailty)
        for at, each in enumerate(self.attributes):
            accounts = [self.with_closure.estimate(at), with_groups.estimate(at)]
            alike = _weighed(homophily(each), accounts, _BY_STRUCTURE)
            sociable: Any = {role: self._sociality(each, x) for role, x in roles.items()}
            found[each.name] = AttributeAnswers(
                **vars(alike) | sociable,
                homophily=alike,
                reading=each.reading,
                labels=each.labels,
                deviation=each.deviation,
                blanks=int(np.sum(~each.is_known)),
                mixing=mixing_of(each, self.pairs, -np.expm1(-self._plain.rates)),
                classes=tuple(classes_of(each)[0][drawn & (each.reading != "position")].tolist()),
            )
        return found

    @cached_property
    def with_closure(self) -> Regression:
        """Links form in turn, and each partner shared by then helps, as in LOLOG (Fellows 2018)."""
        pairs, degrees = self.pairs, self.network.degrees
        born = next((each.values[:, 0] for each in self.attributes if each.is_birth), None)
        shared = pairs.shared_partners(born) * ("closure" not in self.without)
        rows, levels, shares = earlier_partners(shared, has_births=born is not None)
        # Hubs may seek or shun each other, which a sociable minority would pass off as homophily.
        size = np.log(np.maximum(degrees, 1))
        hubs = (size - np.average(size, weights=degrees))[pairs.ends].prod(axis=1)
        columns = [*(each[rows] for each in (*self.alike, hubs)), levels, levels > 0]
        # Of two links that answer each other, only the first is a free choice.
        return pairs.regress(columns, parts=(rows, shares * (1 - pairs.reverse[rows] / 2)))

    @property
    def _frailty(self) -> float:
        """The most variance that hidden groups in a plane give a pair's rate, by the triangles."""
        observed, expected = self.triangles
        return float(2 * max(observed / max(expected, 1) - 1, 0))

    @cached_property
    def _plain(self) -> Regression:
        return self.pairs.regress(self.alike)

    @cached_property
    def triangles(self) -> Array:
        """As observed, and as the degrees and attributes alone would close them."""
        pairs = self.pairs
        # Each end has spent one of its links on the shared partner.
        spare = (1 - 1 / np.maximum(self.network.degrees, 1))[pairs.ends].prod(axis=1)
        closing = np.array([pairs.linked, pairs.weights * -np.expm1(-self._plain.rates * spare)])
        return closing @ pairs.shared_partners() / (3 * pairs.roles)

    def neutral(self) -> Network:
        """The network with its links thinned, so that like pairs are no likelier than unlike."""
        logs = self._plain.values[: len(self.alike)] @ np.array(self.alike)
        luck = np.random.default_rng(0).random(len(logs))
        kept = luck < np.exp(np.quantile(logs, _UNLIKE) - logs)
        edges = np.sort(self.pairs.ends[kept & (self.pairs.linked > 0)], axis=1)
        return Network(n_nodes=self.network.n_nodes, edges=np.unique(edges, axis=0))

    def reciprocity(self) -> MechanismAnswer:
        """Its size is the share of links that would be missing, were none an answer."""
        pairs, links, edges = self.pairs, len(self.network.links), self.network.n_edges
        shared, most = pairs.shared_partners() * ("closure" not in self.without), 1 - edges / links
        found = pairs.regress([pairs.reverse, *self.alike, np.log1p(shared), shared > 0])
        log, error = found.estimate(0)
        factors, rates = np.exp(log + error * _REACH), found.rates[pairs.reverse > 0]
        share = most + np.expm1(-rates / factors[0]).sum() / (2 * links)
        # A hidden group links both ways by chance.
        one, other = -np.expm1(-(1 - share) * self._plain.rates).reshape(2, -1)
        both = one * other * np.minimum(1 + self._frailty, 1 / np.maximum(one, other))
        error = (1 - most) * np.sqrt((most * (1 - 2 * most) + 1 / edges) / edges)
        accounts = [
            (max(each, 0), error)
            for each in (share, most - both @ pairs.weights[: len(both)] / links)
        ]
        answer = _weighed(RECIPROCITY, accounts, _BY_STRUCTURE)
        against = _AGAINST.format(*(number(each, 2) for each in factors))
        return replace(answer, reason=f"{answer.reason} {against}") if most else answer

    def _sociality(self, attribute: Attribute, roles: Sequence[float]) -> Sociality | None:
        """The clearest contrast, allowing for the number tried."""
        found, tried = [], socialities(attribute)
        for category, scores in contrasts(attribute).items():
            # The slope on the scores of what this attribute adds to the nodes' log rates.
            own = [x @ scores * (each is attribute) / (scores @ scores) for each, x in self._scores]
            weights, (steering, adding) = np.outer(roles, own).ravel(), self._by_kinds
            accounts = [adding.estimate(len(self.alike), weights), steering.estimate(0, weights)]
            answer = _weighed(tried[category], accounts, _BY_HOMOPHILY, len(tried))
            found.append(Sociality(**vars(answer), category=category))
        return None if attribute.reading == "position" else clearest(found)

    @cached_property
    def _scores(self) -> list[tuple[Attribute, FloatArray]]:
        return [(each, x) for each in self.attributes for x in contrasts(each).values()]

    @cached_property
    def _by_kinds(self) -> list[Regression]:
        """As if homophily only steered links; and as if it added them, most to a large category."""
        kinds = np.column_stack([scores for _, scores in self._scores])
        return [self.pairs.regress(columns, kinds) for columns in ([], self.alike)]


def clearest(found: Sequence[Sociality]) -> Sociality:
    """Of one attribute's contrasts, the surest `yes`. The answer is `no` only if each is."""

    def clarity(each: Sociality) -> tuple[int, bool, float]:
        # Codes such as 1, 2 and 3 may have no order, so a trend over them leads only if it shows.
        size, is_apt = each.effect, each.needed == "yes" or each.category is not None
        ratio = abs(size.estimate) / (size.high - size.low + 1e-9) if size else 0
        return ("no", "unknown", "yes").index(each.needed), is_apt, ratio

    too_few = Sociality(needed="unknown", reason=_TOO_FEW, effect=None)
    return max(found, key=clarity, default=too_few)


def _weighed(mechanism: Mechanism, accounts: Array, doubt: str, tried: int = 1) -> MechanismAnswer:
    """The interval holds the truth, whichever account is right (Imbens and Manski 2004)."""
    logs, errors = np.array(accounts).T
    gap = min(np.ptp(logs) / 2 / errors.max(), _FAR)
    reach = errors * (np.sqrt(chndtrix(1 - LEVEL / tried, 1, gap**2)) - gap)
    limits = (0, 1 / 2) if mechanism.effect.is_share else (-np.inf, np.inf)
    size = np.clip([logs[0], min(logs - reach), max(logs + reach)], *limits)
    value, low, high = (round(float(each), 4) + 0.0 for each in size)
    p_values = 2 * tried * ndtr(-np.sign(logs.sum()) * logs / errors)
    sizeable = ndtr((np.array([logs, -logs]) - mechanism.effect.small) / errors).sum(axis=0)
    # On the scale of the one rule for answers. It is not given as a probability.
    chance = np.interp(p_values.max(), [0, STRONG, LEVEL, 1], [1, SURE, 1 / 2, 0])
    evidence = Evidence(
        mechanisms=[mechanism],
        sets=np.array([[True], [False]]),
        weights=np.array([chance, 1 - chance]),
        sizeable={mechanism.name: float(sizeable.max())},
        effects={mechanism.name: Estimate(estimate=value, low=low, high=high)},
        remedy="A larger network could decide it.",
    )
    answer = decide(evidence, {}).mechanisms[mechanism.name]
    is_split = answer.needed == "unknown" and p_values.min() <= STRONG < LEVEL < p_values.max()
    return replace(answer, reason=doubt) if is_split else answer

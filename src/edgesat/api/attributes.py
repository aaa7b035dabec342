"""What the nodes' attributes add to a fit or a forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import pdtrc

from edgesat.answers import SURE, MechanismAnswer
from edgesat.errors import InputError
from edgesat.findings import Findings
from edgesat.history.result import HistoryFit
from edgesat.mechanisms.attribute import Attribute
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.chosen import Names, as_names, numbers_of
from edgesat.mechanisms.homophily import homophily
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.sociality import socialities
from edgesat.network import Network, SomeData
from edgesat.snapshot.attributes.effects import STRONG, Effects, attributes_of, clearest
from edgesat.snapshot.attributes.result import OPTIONS, AttributeAnswers, Sociality
from edgesat.snapshot.mechanisms import FEWEST_FOR_ANSWERS, weigh
from edgesat.snapshot.snapshot import Snapshot
from edgesat.snapshot.target import Target
from edgesat.snapshot.trained import Reading
from edgesat.support.keywords import spell
from edgesat.support.text import counted

Named = Mapping[str, Any]
"""The names given for each of `OPTIONS`, as a fit's provenance holds them."""

MOST_EDGES = 1_000_000
_ONE_WAY = 0.95
"""Links are citations if this share of those between different births runs one way in time."""
_VAST = 12  # In logs: wider than the snapshot's prior.
_BY_ATTRIBUTES = "It does not show clearly beyond the groups that the named attributes make."
_AS_CITATIONS = "Links run from later nodes to earlier ones, so they are dated as citations."
_AS_NUMBER = "Births do not date the links. If these are citations, give {}."


def name_attributes(attributes: Names, position: Names, born: str | None) -> Named:
    asked = zip(OPTIONS, map(as_names, (attributes, position, born and [born])), strict=True)
    return {key: list(names) for key, names in asked if names}


def read_named(data: SomeData, named: Named) -> tuple[SomeData | Network, list[Attribute]]:
    """Births make a history of citations, and are an attribute of any other network."""
    names, position, born = map(named.get, OPTIONS)
    if not (names or position or born):
        return data, []
    if not (isinstance(data, Network) and 0 < data.n_edges <= MOST_EDGES):
        raise InputError(f"attributes need a network's edges: from 1 to {MOST_EDGES:,} of them")
    if data.two_mode:
        raise InputError(f"attributes are for one kind of node: choose it with {spell('project')}")
    dated = _as_history(data, born[0]) if born and data.times is None else None
    return dated or data, attributes_of(data, names, position, None if dated else born)


def _as_history(network: Network, name: str) -> Network | None:
    """Date each citation by its later end. A list that is merely sorted has the earlier first."""
    born = numbers_of(network, name)
    gaps = np.subtract(*born[network.links.T])
    later, earlier = np.sum(gaps > 0), np.sum(gaps < 0)
    if max(later, earlier * network.directed) <= _ONE_WAY * (later + earlier):
        return None
    if blanks := int(np.isnan(born[network.degrees > 0]).sum()):
        raise InputError(f"{name!r} is blank for {counted(blanks, 'linked node')}: date them too")
    edges, links = (
        each[np.argsort(born[each].max(axis=1), kind="stable")]
        for each in (network.edges, network.links)
    )
    arcs, times = links if network.directed else None, born[edges].max(axis=1)
    return replace(network, edges=edges, arcs=arcs, times=times, weights=None, ordered=True)


def net_of_attributes(snapshot: Snapshot, effects: Effects, target: Target) -> Snapshot:
    """Withdraw the mechanisms that homophily alone could have mimicked.

    Closure and teams need triangles beyond those that it makes. Locality and copying must still
    show once the links that it adds are thinned out.
    """
    answers = snapshot.answers
    is_alike = any(each.needed == "yes" for each in effects.answers.values())
    if answers is None or not is_alike or snapshot.fits["composed"].rejected:
        return snapshot
    mimicked, rest = {"locality", "copying", "closure", "teams"}, effects.neutral()
    observed, expected = effects.triangles
    if pdtrc(observed, expected) < STRONG:
        mimicked -= {"closure", "teams"}
    if target.has_structure and np.count_nonzero(rest.degrees) >= FEWEST_FOR_ANSWERS:
        left = weigh(Reading.of(Target.of(rest, None, target.seed, target.runner).inputs))
        mimicked = {name for name in mimicked if left.chance(name) < SURE}
    withdrawn = {
        name: MechanismAnswer(needed="unknown", reason=_BY_ATTRIBUTES, effect=None)
        for name, each in answers.mechanisms.items()
        if name in mimicked and (each.probability or 0) > 1 - SURE
    }
    answers = replace(
        answers,
        mechanisms=answers.mechanisms | withdrawn,
        either=tuple(filter(withdrawn.keys().isdisjoint, answers.either)),
        explanations=tuple(filter(withdrawn.keys().isdisjoint, answers.explanations)),
    )
    return replace(snapshot, answers=answers)


def with_effects(findings: Findings, effects: Effects) -> Findings:
    """Add reciprocity, and the attributes' answers: a history's, if it gives the others."""
    found, history, network = dict(effects.answers), findings.history, effects.network
    is_asked = network.directed and findings.models and "reciprocity" not in effects.without
    if is_asked and not findings.by_time and network.n_edges <= MOST_EDGES:
        answers = findings.mechanisms | {"reciprocity": effects.reciprocity()}
        findings = replace(findings, mechanisms=answers)
    if history and findings.by_time and history.order != "listed":
        found = {x.name: _by_history(found[x.name], x, history) for x in effects.attributes}
    cautions = findings.cautions
    if "born" in findings.provenance.options and not network.directed:
        is_number = any(each.is_birth for each in effects.attributes)
        cautions += (_AS_NUMBER.format(spell("directed", True)) if is_number else _AS_CITATIONS,)
    return replace(findings, attributes=found, cautions=cautions)


def _by_history(found: AttributeAnswers, each: Attribute, history: HistoryFit) -> AttributeAnswers:
    alike, size = history.attributes[homophily(each).name], found.effect
    # Where the order changes nothing, a flaw in the history's rule does not bear on the answer.
    agrees = size and alike.effect and size.low <= alike.effect.estimate <= size.high
    if _is_bounded(alike) and (alike.needed != "unknown" or not agrees):
        found = replace(found, **vars(alike), homophily=alike, from_history=True)
    sociable = [
        Sociality(**vars(history.attributes[x.name]), category=key, from_history=True)
        for key, x in socialities(each).items()
    ]
    # In a fixed population the history takes part of a fixed rate for preference.
    if sociable and history.order == "growth" and _is_bounded(best := clearest(sociable)):
        return replace(found, sociality=best, sending=None, receiving=None)
    return found


def _is_bounded(answer: MechanismAnswer) -> bool:
    """Where every link is of one kind, as in mating, a history's likelihood has no peak."""
    low, high = (answer.effect.low, answer.effect.high) if answer.effect else (1, 1)
    return high - low < _VAST and (answer.needed != "yes" or low * high > 0)


def mechanisms_with(attributes: Sequence[Attribute]) -> list[Mechanism]:
    """All that a history weighs."""
    own = [x for each in attributes for x in (homophily(each), *socialities(each).values())]
    return [*catalogue().values(), *own]


def set_apart(fit: HistoryFit, attributes: Sequence[Attribute]) -> HistoryFit:
    """Move the attributes' answers aside. The stored rule has no nodes, so loses their terms."""
    own = tuple(each.name for each in mechanisms_with(attributes) if each.name not in catalogue())

    def rest(named: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in named.items() if not name.startswith(own)}

    return replace(
        fit,
        attributes={name: fit.mechanisms[name] for name in own},
        mechanisms=rest(fit.mechanisms),
        newcomer_mechanisms=rest(fit.newcomer_mechanisms),
        inside_mechanisms=rest(fit.inside_mechanisms),
        either=tuple(group for group in fit.either if not set(group) & set(own)),
        explanations=tuple(tuple(x for x in group if x not in own) for group in fit.explanations),
        rule=rest(fit.rule),
        growth=fit.growth and replace(fit.growth, rule=rest(fit.growth.rule)),
    )

"""What the nodes' attributes add to a fit or a forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from edgesat.answers import SURE
from edgesat.errors import InputError
from edgesat.findings import Findings
from edgesat.history.result import HistoryFit
from edgesat.mechanisms.attribute import Attribute
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.chosen import Names, as_names, choose_attributes, numbers_of
from edgesat.mechanisms.homophily import homophily
from edgesat.mechanisms.locality import LOCALITY
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.reciprocity import RECIPROCITY
from edgesat.mechanisms.sociality import contrasts, sociality
from edgesat.network import Network, SomeData
from edgesat.snapshot.attributes.effects import MOST_EDGES, Effects, clearest, doubted
from edgesat.snapshot.attributes.result import Sociality
from edgesat.snapshot.mechanisms import FEWEST_FOR_ANSWERS, weigh
from edgesat.snapshot.snapshot import Snapshot
from edgesat.snapshot.target import Target
from edgesat.snapshot.trained import Reading
from edgesat.support.keywords import spell
from edgesat.support.text import counted

Named = Mapping[str, Any]
"""The names given as `attributes`, `position` and `born`, as a fit's provenance holds them."""

_BACKWARDS = 0.95
"""Links are citations if this share of those between different births points to the earlier."""
_BY_ATTRIBUTES = "The named attributes make groups too, and no others show clearly beyond them."


def name_attributes(attributes: Names, position: Names, born: str | None) -> Named:
    asked = {"attributes": attributes, "position": position, "born": born and [born]}
    return {key: list(as_names(names)) for key, names in asked.items() if as_names(names)}


def read_named(data: SomeData, named: Named) -> tuple[SomeData | Network, list[Attribute]]:
    """Births make a history of citations, and are one more number in any other network."""
    names, dated = named.get("attributes", []), None
    if not named.keys() & {"attributes", "position", "born"}:
        return data, []
    if not (isinstance(data, Network) and 0 < data.n_edges <= MOST_EDGES):
        raise InputError(f"attributes need a network's edges: from 1 to {MOST_EDGES:,} of them")
    if data.two_mode:
        raise InputError(f"attributes are for one kind of node: choose it with {spell('project')}")
    for name in named.get("born", ()):
        dated = _as_history(data, name)
        names = names if dated or name in names else [*names, f"{name}:number"]
    return dated or data, choose_attributes(data, names, named.get("position"))


def _as_history(network: Network, name: str) -> Network | None:
    """Date each link by its later end. Without direction, the order of two ends says nothing."""
    born = numbers_of(network, name)
    gaps = np.subtract(*born[network.links.T])
    later, earlier = np.sum(gaps > 0), np.sum(gaps < 0)
    is_one_way = max(later, earlier) > _BACKWARDS * (later + earlier)
    if network.times is not None or network.arcs is None or not is_one_way:
        return None
    if blanks := int(np.isnan(born[network.degrees > 0]).sum()):
        raise InputError(f"{name!r} is blank for {counted(blanks, 'linked node')}: date them too")
    edges, arcs = (
        each[np.argsort(born[each].max(axis=1), kind="stable")]
        for each in (network.edges, network.arcs)
    )
    times = born[edges].max(axis=1)
    return replace(network, edges=edges, arcs=arcs, times=times, weights=None, ordered=True)


def net_of_attributes(snapshot: Snapshot, effects: Effects, target: Target) -> Snapshot:
    """Hidden locality must still show once the links that likeness adds are thinned out."""
    answers, name = snapshot.answers, LOCALITY.name
    if answers is None or snapshot.fits["composed"].rejected or name in effects.without:
        return snapshot
    is_alike = any(each.needed == "yes" for each in effects.answers.values())
    if answers.mechanisms[name].needed == "no" or not is_alike:
        return snapshot
    rest = effects.neutral()
    if target.has_structure and np.count_nonzero(rest.degrees) >= FEWEST_FOR_ANSWERS:
        inputs = Target.of(rest, None, target.seed, target.runner).inputs
        if weigh(Reading.of(inputs)).chance(name) >= SURE:
            return snapshot
    unknown = replace(doubted(answers.mechanisms[name], _BY_ATTRIBUTES), probability=None)
    answers = replace(
        answers,
        mechanisms=answers.mechanisms | {name: unknown},
        either=tuple(group for group in answers.either if name not in group),
        explanations=tuple(group for group in answers.explanations if name not in group),
    )
    return replace(snapshot, answers=answers)


def with_effects(findings: Findings, effects: Effects) -> Findings:
    """Add reciprocity, and the attributes' answers: a history's, if it gives the others."""
    found, history, network = dict(effects.answers), findings.history, effects.network
    if not (history and findings.by_time):
        is_asked = network.directed and findings.models and RECIPROCITY.name not in effects.without
        if is_asked and network.n_edges <= MOST_EDGES:
            answers = findings.mechanisms | {RECIPROCITY.name: effects.reciprocity()}
            findings = replace(findings, mechanisms=answers)
    elif history.order != "listed":
        for each in effects.attributes:
            sociable = [
                Sociality(
                    **vars(history.attributes[mechanism.name]), category=category, from_history=True
                )
                for category, mechanism in _socialities(each).items()
            ]
            # In a fixed population the history takes part of a fixed rate for preference.
            grows = sociable and history.order == "growth"
            found[each.name] = replace(
                found[each.name],
                homophily=history.attributes[homophily(each).name],
                sociality=clearest(sociable) if grows else found[each.name].sociality,
                beyond_closure=None,
                from_history=True,
            )
    if "born" in findings.provenance.options and not (history or network.directed):
        advice = f"If the links are citations, give {spell('directed', True)} to fit their history."
        findings = replace(findings, cautions=(*findings.cautions, advice))
    return replace(findings, attributes=found)


def _socialities(attribute: Attribute) -> dict[str | None, Mechanism]:
    return {key: sociality(attribute, key, scores) for key, scores in contrasts(attribute).items()}


def mechanisms_with(attributes: Sequence[Attribute]) -> list[Mechanism]:
    """All that a history weighs."""
    own = [x for each in attributes for x in (homophily(each), *_socialities(each).values())]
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

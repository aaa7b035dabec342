"""A whole fit: every model, the verdict, and the evidence beside it."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from edgesat._version import __version__
from edgesat.api.attributes import Named, net_of_attributes, read_named, with_effects
from edgesat.api.data import compare_structure
from edgesat.api.shape import assess_hump, fit_superposition, fit_tail
from edgesat.api.timed import SURROGATES_DRAWN, with_time
from edgesat.engine.grow import surrogate
from edgesat.findings import Evidence, Findings, Observed, Provenance
from edgesat.measure.description import describe
from edgesat.measure.sketch import sketch
from edgesat.measure.statistics import STATISTICS
from edgesat.mechanisms.catalogue import catalogue
from edgesat.models.catalogue import families_without, mechanisms_named
from edgesat.models.family import Family
from edgesat.network import Data, Degrees, Network, Values
from edgesat.report.shape.text import shape_sentence
from edgesat.report.snapshot.cautions import find_cautions, why_not_judged
from edgesat.report.snapshot.verdict import write_verdict
from edgesat.report.wording import saturation_answer
from edgesat.snapshot.attributes.effects import Effects
from edgesat.snapshot.snapshot import MOST_EDGES, Snapshot, fit_snapshot
from edgesat.snapshot.target import Target
from edgesat.support.parallel import Runner, serial_blas
from edgesat.support.seeds import derive_seed


def analyse(
    data: Data,
    families: Sequence[Family],
    replicates: int | None,
    seed: int,
    runner: Runner,
    without: Iterable[str] | str | None = None,
    all_events: bool = False,
    named: Named | None = None,
) -> Findings:
    """Find all that can be said of `data`."""
    left_out = mechanisms_named(without, catalogue())
    families = families_without(families, left_out)
    data, attributes = read_named(data, named or {})
    effects = Effects(data, attributes, left_out) if isinstance(data, Network) else None
    with serial_blas():
        findings = shape_and_models(data, families, replicates, seed, runner, left_out, effects)
        findings.provenance.options.update({"without": left_out} if left_out else {}, **named or {})
        if isinstance(data, Network) and data.n_edges:
            findings = _with_structure(findings, data, families, replace(runner, progress=None))
            findings = with_time(findings, data, runner, all_events, left_out, attributes)
        findings = with_effects(findings, effects) if effects else findings
    return replace(findings, shape=shape_sentence(findings))


def shape_and_models(
    data: Data,
    families: Sequence[Family],
    replicates: int | None,
    seed: int,
    runner: Runner,
    without: Sequence[str] = (),
    effects: Effects | None = None,
) -> Findings:
    """The hump, the tail, each model's fit and, with the composed model, the answers."""
    sample = data.values if isinstance(data, Values) else data.degrees[data.degrees > 0]
    values, counts = np.unique(sample.astype(float), return_counts=True)
    quiet = replace(runner, progress=None)
    findings = Findings(
        data=describe(data),
        verdict="",
        hump=assess_hump(data, rng=derive_seed(seed, "hump"), runner=quiet),
        tail=fit_tail(data, rng=derive_seed(seed, "tail"), runner=quiet),
        observed=Observed(values=tuple(values.tolist()), counts=tuple(counts.tolist())),
        provenance=Provenance(
            version=__version__,
            seed=seed,
            options={"models": [each.name for each in families], "replicates": replicates},
            checksum=data.origin.checksum or _checksum(data),
        ),
    )
    if isinstance(data, Values):
        found = fit_superposition(data, rng=derive_seed(seed, "mix"), runner=runner)
        return replace(findings, superposition=found, verdict=found.summary)
    linked, is_large = data.degrees[data.degrees > 0], data.n_edges > MOST_EDGES
    findings = replace(findings, cautions=find_cautions(findings.data, linked, is_large=is_large))
    if obstacle := why_not_judged(data):
        return replace(findings, verdict=obstacle)
    if is_large and len(families) > 1:
        families = [family for family in families if not family.mechanisms]
    compared = Degrees(degrees=linked) if is_large else data
    target = Target.of(compared, replicates, seed, runner)
    snapshot = fit_snapshot(families, target, without)
    snapshot = net_of_attributes(snapshot, effects, target) if effects else snapshot
    pairs = zip(STATISTICS, target.statistics.tolist(), strict=False)
    observed = {each.name: value if math.isfinite(value) else None for each, value in pairs}
    return replace(
        findings,
        verdict=write_verdict(snapshot, linked, observed, without),
        models=snapshot.fits,
        best_model=snapshot.best,
        closest_model=snapshot.closest,
        shown_model=snapshot.shown,
        statistics=observed,
        **_answers(snapshot),
    )


def _answers(snapshot: Snapshot) -> dict[str, Any]:
    if snapshot.answers is None:
        reason = "The composed model, which would show it, was not fitted."
        return {"evidence": Evidence(inside_edges_needed=reason, saturation_matters=reason)}
    inside = snapshot.answers.mechanisms["inside"]
    matters, why = saturation_answer(inside, snapshot.fits["composed"].lost_share)
    return vars(snapshot.answers) | {
        "inside_edges_needed": inside.needed,
        "saturation_matters": matters,
        "evidence": Evidence(inside_edges_needed=inside.reason, saturation_matters=why),
    }


def _with_structure(
    findings: Findings, network: Network, families: Sequence[Family], runner: Runner
) -> Findings:
    seed, name, model = findings.provenance.seed, findings.shown_model, None
    drawn = [network]
    if name is not None:
        fit = findings.models[name]
        model = fit.grower(next(each for each in families if each.name == name))
        drawn += [surrogate(model, fit.nodes, seed, index) for index in range(SURROGATES_DRAWN)]
    return replace(
        findings,
        structure=compare_structure(network, model, rng=derive_seed(seed, "mesh"), runner=runner),
        sketches=tuple(map(sketch, drawn)),
    )


def _checksum(data: Data) -> str:
    if isinstance(data, Values):
        return hashlib.sha256(data.values.astype("<f8").tobytes()).hexdigest()
    digest = hashlib.sha256(data.degrees.astype("<i8").tobytes())
    if isinstance(data, Network):
        digest.update(data.edges.astype("<i4").tobytes())
    return digest.hexdigest()

"""A whole fit: every model, the verdict, and the evidence beside it."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from edgesat._version import __version__
from edgesat.api.shape import assess_hump, fit_superposition, fit_tail
from edgesat.api.structure import compare_structure
from edgesat.api.timed import with_time
from edgesat.engine.grow import surrogate
from edgesat.findings import Evidence, Findings, Observed, Provenance
from edgesat.measure.description import describe
from edgesat.measure.sketch import sketch
from edgesat.measure.statistics import STATISTICS, measure
from edgesat.models.family import Family
from edgesat.network import Data, Degrees, Network, Values
from edgesat.report.mechanisms import answer_for, saturation_answer
from edgesat.report.shape.text import shape_sentence
from edgesat.report.snapshot.cautions import find_cautions, why_not_judged
from edgesat.report.snapshot.verdict import write_verdict
from edgesat.snapshot.snapshot import MOST_EDGES, Snapshot, fit_snapshot
from edgesat.snapshot.target import Target
from edgesat.support.parallel import Runner, serial_blas
from edgesat.support.seeds import derive_seed

_SURROGATES_DRAWN = 2


def analyse(
    data: Data,
    families: Sequence[Family],
    *,
    replicates: int,
    seed: int,
    runner: Runner,
    all_events: bool = False,
) -> Findings:
    """Find all that can be said of `data`."""
    sample = data.values if isinstance(data, Values) else data.degrees[data.degrees > 0]
    values, counts = np.unique(sample.astype(float), return_counts=True)
    quiet = replace(runner, progress=None)
    with serial_blas():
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
        findings = _with_snapshot(findings, data, families, replicates, runner)
        if isinstance(data, Network) and data.n_edges:
            findings = _with_structure(findings, data, families, quiet)
            findings = with_time(findings, data, runner, all_events=all_events)
    return replace(findings, shape=shape_sentence(findings))


def _with_snapshot(
    findings: Findings,
    data: Network | Degrees,
    families: Sequence[Family],
    replicates: int,
    runner: Runner,
) -> Findings:
    linked = data.degrees[data.degrees > 0]
    is_large = data.n_edges > MOST_EDGES
    findings = replace(findings, cautions=find_cautions(findings.data, linked, is_large=is_large))
    if obstacle := why_not_judged(data):
        return replace(findings, verdict=obstacle)
    if is_large and len(families) > 1:
        families = [family for family in families if not family.mechanisms]
    target = Target(
        degrees=linked,
        measured=measure(data) if isinstance(data, Network) and not is_large else None,
        replicates=replicates,
        seed=findings.provenance.seed,
        runner=runner,
    )
    snapshot = fit_snapshot(families, target)
    pairs = zip(STATISTICS, target.statistics.tolist(), strict=False)
    observed = {each.name: value if math.isfinite(value) else None for each, value in pairs}
    timed = isinstance(data, Network) and data.ordered
    return replace(
        findings,
        verdict=write_verdict(snapshot, linked, observed, timed=timed),
        models=snapshot.fits,
        best_model=snapshot.best,
        closest_model=snapshot.closest,
        statistics=observed,
        **_answers(snapshot),
    )


def _answers(snapshot: Snapshot) -> dict[str, Any]:
    found = snapshot.mechanisms
    if found is None:
        reason = "The composed model, which would show it, was not fitted."
        return {"evidence": Evidence(inside_edges_needed=reason, saturation_matters=reason)}
    answers = {name: answer_for(name, each) for name, each in found.judgements.items()}
    matters, why = saturation_answer(found)
    return {
        "mechanisms": answers,
        "explanations": found.explanations,
        "inside_edges_needed": answers["inside"].needed,
        "saturation_matters": matters,
        "evidence": Evidence(inside_edges_needed=answers["inside"].reason, saturation_matters=why),
    }


def _with_structure(
    findings: Findings, network: Network, families: Sequence[Family], runner: Runner
) -> Findings:
    seed, name, model = findings.provenance.seed, findings.shown_model, None
    drawn = [network]
    if name is not None:
        fit = findings.models[name]
        model = next(each for each in families if each.name == name).build(**fit.settings)
        drawn += [surrogate(model, fit.nodes, seed, index) for index in range(_SURROGATES_DRAWN)]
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

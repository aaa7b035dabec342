"""A whole fit: every model, the verdict, and the evidence beside the degrees."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from edgesat._version import __version__
from edgesat.api.evidence import assess_hump, fit_superposition, fit_tail
from edgesat.findings import Evidence, Findings, Observed, Provenance
from edgesat.fitting import verdict
from edgesat.fitting.cautions import find_cautions, why_not_judged
from edgesat.fitting.families import FAMILIES, fitted_model
from edgesat.fitting.structure import compare_structure
from edgesat.fitting.target import Target
from edgesat.history.paper_rule import HistoryFit, fit_history
from edgesat.measure.description import describe
from edgesat.network import Data, IntArray, Network, Values
from edgesat.parallel import Runner, serial_blas
from edgesat.seeds import derive_seed

_TICKS = 1000


@dataclass
class _OverallProgress:
    """Turns the many small ensembles of a fit into one stage, with one estimate of time left."""

    runner: Runner
    total: float
    done: float = 0.0

    def for_model(self, networks: int, cost: float) -> Runner:
        start, grown = self.done, 0
        self.done += networks * cost

        def count(label: str, done: int, total: int) -> None:
            nonlocal grown
            self.report(0.999 * (start + cost * min(grown + done, networks)) / self.total)
            grown += done if done == total else 0

        return replace(self.runner, progress=count)

    def report(self, share: float) -> None:
        if self.runner.progress is not None:
            self.runner.progress("fitting models", int(_TICKS * share), _TICKS)


def fit_models(
    degrees: IntArray, names: list[str], *, replicates: int, seed: int, runner: Runner
) -> verdict.Fits:
    """Fit and test each named model. A model's result does not depend on the others named."""
    linked = degrees[degrees > 0]
    target = Target(
        degrees=linked,
        replicates=replicates,
        seed=seed,
        runner=runner,
    )
    plan = {
        name: (replicates + FAMILIES[name].search(target.edges), FAMILIES[name].cost)
        for name in names
    }
    overall = _OverallProgress(runner, sum(networks * cost for networks, cost in plan.values()))
    with serial_blas():
        fits = {
            name: FAMILIES[name].fit(
                replace(target.branch(name), runner=overall.for_model(*plan[name]))
            )
            for name in names
        }
    overall.report(1)
    return fits


def analyse(
    data: Data, names: list[str], *, replicates: int, seed: int, runner: Runner
) -> Findings:
    """Find all that can be said of `data`."""
    description = describe(data)
    fits: verdict.Fits = {}
    structure = history = superposition = None
    with serial_blas():
        if isinstance(data, Values):
            sample = data.values
            superposition = fit_superposition(data, rng=derive_seed(seed, "mix"), runner=runner)
            text, cautions = superposition.summary, tuple[str, ...]()
        else:
            linked = data.degrees[data.degrees > 0]
            obstacle = why_not_judged(linked)
            if obstacle is None:
                fits = fit_models(
                    data.degrees, names, replicates=replicates, seed=seed, runner=runner
                )
            text = obstacle or verdict.write_verdict(fits, linked)
            sample, cautions = linked.astype(float), find_cautions(description, linked)
        best, closest = verdict.best_model(fits), verdict.closest_model(fits)
        if isinstance(data, Network) and data.n_edges:
            shown = best or closest
            model = fitted_model(shown, fits[shown]) if shown else None
            structure = compare_structure(data, model, rng=derive_seed(seed, "mesh"), runner=runner)
            history = _history(data, fits) if fits else None
        hump = assess_hump(data, rng=derive_seed(seed, "hump"), runner=runner)
        tail = fit_tail(data, rng=derive_seed(seed, "tail"), runner=runner)

    needed, why_needed = verdict.are_inside_edges_needed(fits, len(sample))
    matters, why_matters = verdict.does_saturation_matter(fits, len(sample))
    values, counts = np.unique(sample, return_counts=True)
    return Findings(
        data=description,
        verdict=text,
        cautions=cautions,
        best_model=best,
        closest_model=closest,
        inside_edges_needed=needed,
        saturation_matters=matters,
        evidence=Evidence(inside_edges_needed=why_needed, saturation_matters=why_matters),
        models=fits,
        hump=hump,
        tail=tail,
        structure=structure,
        history=history,
        superposition=superposition,
        observed=Observed(values=tuple(values.tolist()), counts=tuple(counts.tolist())),
        provenance=Provenance(
            version=__version__,
            seed=seed,
            options={"models": names, "replicates": replicates},
            checksum=data.origin.checksum or _checksum(data),
        ),
    )


def _history(network: Network, fits: verdict.Fits) -> HistoryFit | None:
    """Call p descriptive unless the paper's model was tested on the degrees, and passed."""
    history = fit_history(network)
    if history is None or ("saturation" in fits and not fits["saturation"].rejected):
        return history
    return replace(history, descriptive=True)


def _checksum(data: Data) -> str:
    if isinstance(data, Values):
        return hashlib.sha256(data.values.astype("<f8").tobytes()).hexdigest()
    digest = hashlib.sha256(data.degrees.astype("<i8").tobytes())
    if isinstance(data, Network):
        digest.update(data.edges.astype("<i4").tobytes())
    return digest.hexdigest()

"""What the order of edges adds to a fit, and overrules in it."""

from collections.abc import Sequence
from dataclasses import replace

from edgesat.answers import Answer, Answers
from edgesat.findings import Evidence, Findings
from edgesat.history.growth import grow_surrogate
from edgesat.history.result import HistoryFit
from edgesat.measure.sketch import sketch
from edgesat.mechanisms.attribute import Attribute
from edgesat.network import Network
from edgesat.report.sequence import summarise_repeats, summarise_sequence
from edgesat.report.wording import REAL_SHARE
from edgesat.sequences.repeats import compare_repeats
from edgesat.sequences.shuffles import shuffle_sequence
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed
from edgesat.support.text import percent

SURROGATES_DRAWN = 2


def with_time(
    findings: Findings,
    network: Network,
    runner: Runner,
    all_events: bool,
    without: Sequence[str] = (),
    attributes: Sequence[Attribute] = (),
) -> Findings:
    """Add what the order of edges shows. A history that has a `growth` gives every answer."""
    seed = findings.provenance.seed
    if network.two_mode:
        return findings
    quiet = replace(runner, progress=None)
    sequence = shuffle_sequence(network, derive_seed(seed, "sequence"), quiet)
    sequence = sequence and replace(sequence, summary=summarise_sequence(sequence))
    repeats = compare_repeats(network, derive_seed(seed, "repeats"))
    repeats = repeats and replace(repeats, summary=summarise_repeats(repeats))
    findings, history = replace(findings, sequence=sequence, repeats=repeats), None
    if findings.models and network.ordered:
        from edgesat.api.history import history_in_fit  # It loads what pages and plots need.

        history = history_in_fit(
            network, runner=runner, all_events=all_events, without=without, attributes=attributes
        )
    if history:
        paper = findings.models.get("saturation")
        # Beside the sketch, names in order of fitness and degree would give back the edges.
        history = replace(history, fitness=history.fitness and history.fitness.anonymous())
        history = replace(history, descriptive=history.descriptive or not paper or paper.rejected)
    is_by_frequency = sequence is not None and sequence.beyond_frequencies == "no"
    # A grown network that is tested against one model alone has that test for its verdict.
    is_asked = network.times is not None or findings.mechanisms or len(findings.models) > 1
    if history and history.growth and is_asked and not is_by_frequency:
        surrogates = [grow_surrogate(history.growth, seed, at) for at in range(SURROGATES_DRAWN)]
        sketches = tuple(map(sketch, (network, *surrogates)))
        return replace(_governed(findings, history), sketches=sketches)
    findings = replace(findings, history=history and replace(history, growth=None))
    if sequence and is_by_frequency:
        reason = "The symbols' frequencies alone explain the network."
        return replace(_withdrawn(findings, reason), verdict=sequence.summary)
    return findings


def _governed(findings: Findings, history: HistoryFit) -> Findings:
    inside = history.mechanisms.get("inside")
    needed: Answer = inside.needed if inside else "unknown"
    reason = inside.reason if inside else "Inside edges were left out."
    matters = needed
    why = "There are too few inside edges to lose any." if needed == "no" else reason
    if needed == "yes":
        lost = history.lost_share or 0
        matters = "yes" if lost >= REAL_SHARE else "no"
        why = (
            f"Were both ends drawn by degree, {percent(lost)} of all steps would have fallen on "
            f"pairs already linked. The bar is {percent(REAL_SHARE)}."
        )
    suggested = Answers(
        mechanisms=findings.mechanisms, either=findings.either, explanations=findings.explanations
    )
    return replace(
        findings,
        history=history,
        verdict=history.summary,
        mechanisms=history.mechanisms,
        either=history.either,
        explanations=history.explanations,
        snapshot=suggested if findings.mechanisms else None,
        inside_edges_needed=needed,
        saturation_matters=matters,
        evidence=Evidence(inside_edges_needed=reason, saturation_matters=why),
    )


def _withdrawn(findings: Findings, reason: str) -> Findings:
    """Take back every mechanism that the snapshot claims."""
    answers = {
        name: replace(each, needed="unknown", reason=reason, probability=None)
        if each.needed == "yes"
        else each
        for name, each in findings.mechanisms.items()
    }
    findings = replace(findings, mechanisms=answers, either=(), explanations=())
    if findings.inside_edges_needed != "yes":
        return findings
    evidence = Evidence(inside_edges_needed=reason, saturation_matters=reason)
    return replace(
        findings, inside_edges_needed="unknown", saturation_matters="unknown", evidence=evidence
    )

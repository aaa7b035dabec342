"""What the order of edges adds to a fit, and overrules in it."""

from dataclasses import replace

from edgesat.api.history import history_in_fit
from edgesat.api.sequence import assess_repeats, assess_sequence
from edgesat.findings import Evidence, Findings
from edgesat.network import Network
from edgesat.snapshot.snapshot import MOST_EDGES
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed


def with_time(
    findings: Findings, network: Network, runner: Runner, *, all_events: bool
) -> Findings:
    """Add what the order of edges shows, which overrules what a snapshot suggests."""
    seed = findings.provenance.seed
    if network.two_mode:
        return findings
    paper = findings.models.get("saturation")
    passed = paper is not None and not paper.rejected
    history = (
        history_in_fit(network, runner=runner, paper_passed=passed) if findings.models else None
    )
    sequence = assess_sequence(
        network, derive_seed(seed, "sequence"), replace(runner, progress=None)
    )
    repeats = assess_repeats(network, derive_seed(seed, "repeats"))
    findings = replace(findings, history=history, sequence=sequence, repeats=repeats)
    if history is not None and history.attachment_exponent is not None:
        timed = {name: each.needed for name, each in history.mechanisms.items()}
        against = [
            name
            for name, each in findings.mechanisms.items()
            if {each.needed, timed.get(name)} == {"yes", "no"}
        ]
        findings = _withdrawn(findings, against, "The order of edges shows otherwise.")
        if findings.mechanisms or network.n_edges > MOST_EDGES or network.times is not None:
            findings = replace(findings, verdict=history.summary)
    if sequence is not None and sequence.beyond_frequencies == "no":
        claimed = [name for name, each in findings.mechanisms.items() if each.needed == "yes"]
        reason = "The symbols' frequencies alone explain the network."
        return replace(_withdrawn(findings, claimed, reason), verdict=sequence.summary)
    return findings


def _withdrawn(findings: Findings, names: list[str], reason: str) -> Findings:
    """Take back the snapshot's answers for these mechanisms."""
    answers = {
        name: replace(each, needed="unknown", reason=reason) if name in names else each
        for name, each in findings.mechanisms.items()
    }
    if "inside" not in names:
        return replace(findings, mechanisms=answers)
    return replace(
        findings,
        mechanisms=answers,
        inside_edges_needed="unknown",
        saturation_matters="unknown",
        evidence=Evidence(inside_edges_needed=reason, saturation_matters=reason),
    )

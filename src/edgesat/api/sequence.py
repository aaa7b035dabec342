"""What a fit learns from the order of symbols, and from the repeats that reading merges."""

from dataclasses import replace

from edgesat.network import Data, Network
from edgesat.report.sequence import summarise_repeats, summarise_sequence
from edgesat.sequences.repeats import RepeatsTest, compare_repeats
from edgesat.sequences.shuffles import SequenceTest, shuffle_sequence
from edgesat.support.parallel import Runner


def assess_sequence(data: Data, seed: int, runner: Runner) -> SequenceTest | None:
    """Compare the network with those of its symbols shuffled. None unless it is a sequence's."""
    test = shuffle_sequence(data, seed, runner) if isinstance(data, Network) else None
    return test and replace(test, summary=summarise_sequence(test))


def assess_repeats(data: Data, seed: int) -> RepeatsTest | None:
    """Compare the recorded repeats with the paper's F(k, t). None where there are none."""
    test = compare_repeats(data, seed) if isinstance(data, Network) else None
    return test and replace(test, summary=summarise_repeats(test))

"""Networks in forms that are easy to compare."""

import shlex
from itertools import pairwise


def names_of(network):
    return [str(node) for node in network.names or range(network.n_nodes)]


def pairs(network):
    """The edges by name, in order, each with its ends sorted."""
    names = names_of(network)
    return [tuple(sorted((names[i], names[j]))) for i, j in network.edges]


def spelled(network):
    """The edges as sorted text, such as ``a-b b-c``."""
    return " ".join("-".join(pair) for pair in sorted(pairs(network)))


def keywords(flags):
    """The command's options as the keywords of `read`."""
    words = [*shlex.split(flags), "--"]
    return {
        word[2:].replace("-", "_"): after.startswith("--") or after
        for word, after in pairwise(words)
        if word.startswith("--")
    }

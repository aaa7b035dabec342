"""The analytic degree of a node in the word web of Dorogovtsev and Mendes."""

import numpy as np
from numpy.typing import ArrayLike

from edgesat.errors import ParameterError
from edgesat.network import FloatArray
from edgesat.support.checks import real_number


def word_web_degree(s: ArrayLike, t: ArrayLike, *, c: float) -> FloatArray:
    """Return k(s,t), the mean degree at time t of the word-web node that joined at time s.

    Each step adds a node with one edge, and c·t inside edges, so 2K = 2t + ct² and
    ∂k/∂t = (1 + 2ct) k / 2K. From k(s,s) = 1, k(s,t) = (t/s)^½ ((2+ct)/(2+cs))^(3/2).
    This holds while few of the pairs drawn are already linked; beyond that the oldest
    nodes fall short of it.

    Examples
    --------
    >>> word_web_degree([25, 100], 100, c=0)
    array([2., 1.])
    """
    c = real_number("c", c, least=0)
    joined, now = np.asarray(s, dtype=np.float64), np.asarray(t, dtype=np.float64)
    if not np.all((joined >= 1) & (joined <= now)):
        raise ParameterError(f"s must be from 1 to t, got s={joined} and t={now}")
    return np.asarray(np.sqrt(now / joined) * ((2 + c * now) / (2 + c * joined)) ** 1.5)

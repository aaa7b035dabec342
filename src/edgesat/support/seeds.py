"""One recorded seed, and the independent streams derived from it."""

import hashlib
import numbers
import secrets

import numpy as np

from edgesat.errors import ParameterError

RNGLike = int | np.integer | np.random.SeedSequence | np.random.Generator | None

# Drawn seeds stay exact in JSON readers that hold every number as a double.
_DRAWN_SEED_BITS = 48


def resolve_seed(rng: RNGLike) -> int:
    """Return the whole number that stands for `rng`; passed as `rng`, it repeats the run."""
    if rng is None:
        return secrets.randbits(_DRAWN_SEED_BITS)
    if isinstance(rng, np.random.SeedSequence | np.random.Generator):
        return int(np.random.default_rng(rng).integers(1 << _DRAWN_SEED_BITS))
    if isinstance(rng, bool) or not isinstance(rng, numbers.Integral) or rng < 0:
        raise ParameterError(
            f"the seed must be a whole number from 0, a SeedSequence or a Generator, got {rng!r}"
        )
    return int(rng)


def derive_seed(seed: int, *purpose: str | int) -> int:
    """Return a 64-bit seed for one purpose, the same in every process."""
    text = "/".join(str(part) for part in (seed, *purpose))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little")

"""Phase oscillators whose links compete for weight: the system of the paper's Fig. 2a."""

import math
from dataclasses import dataclass, field

import numpy as np

from edgesat.errors import ParameterError
from edgesat.network import FloatArray, IntArray, Origin, Values
from edgesat.support.checks import real_number, whole_number
from edgesat.support.display import Shown
from edgesat.support.jit import Array, kernel
from edgesat.support.parallel import stop_if_abandoned
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, derive_seed, resolve_seed

_LONGEST_STEP = 0.05
_RECORDS = 200
_LINK_STEPS_PER_CALL = 10_000_000  # Ctrl-C lands between calls.
_MOST_LINKS = 10_000_000
_MOST_LINK_STEPS = 10**12


@dataclass(frozen=True, kw_only=True, eq=False)
class Oscillators(Shown):
    """A run of adaptive oscillators."""

    coupling: float
    seed: int
    sources: IntArray = field(repr=False)  # Row i holds the oscillators that drive i.
    weights: FloatArray = field(repr=False)  # Each of those links' final w_ij.
    synchrony: FloatArray = field(repr=False)  # Their final s_ij.
    frequencies: FloatArray = field(repr=False)  # ω.
    initial_phases: FloatArray = field(repr=False)
    phases: FloatArray = field(repr=False)  # θ at the end.
    times: FloatArray = field(repr=False)  # When the order parameters were recorded.
    # Kuramoto's r = |mean of exp(iθ)| at each of `times`.
    global_order: FloatArray = field(repr=False)
    # The mean over oscillators of Σ_j w_ij s_ij. Near 1 with r near 0, it shows clusters that are
    # locked within but drift against each other.
    link_order: FloatArray = field(repr=False)

    def to_values(self) -> Values:
        """The final weights, ready for `fit_superposition`."""
        source = f"link weights of adaptive oscillators at coupling {self.coupling:g}"
        return Values(values=self.weights.ravel(), origin=Origin(source=source, seed=self.seed))


def simulate_oscillators(
    n: int = 300,
    *,
    coupling: float,
    inputs: int = 20,
    memory: float = 100,
    frozen_until: float = 100,
    duration: float = 600,
    rng: RNGLike = None,
    progress: ProgressLike = None,
) -> Oscillators:
    """Simulate phase oscillators whose inputs compete for a fixed total weight.

    dθ_i/dt = ω_i + λ Σ_j w_ij sin(θ_j − θ_i) and dw_ij/dt = s_ij − w_ij Σ_l s_il, where
    s_ij is the modulus of an exponential moving average of exp(i(θ_j − θ_i)). Frequencies
    and initial phases are uniform on [−π, π], and each oscillator's weights start equal
    and always sum to 1. Phases advance by Heun's method, in steps of at most 0.05 and 0.25/λ.

    Parameters
    ----------
    n, coupling, inputs
        The number of oscillators; λ; and how many others, chosen at random, drive each.
    memory, frozen_until, duration
        The time constant of the moving average; when the weights start to adapt; and the end.
    rng, progress
        As for `fit`.

    Examples
    --------
    >>> run = simulate_oscillators(30, coupling=8, inputs=10, duration=50, rng=1)
    >>> bool(run.global_order[-1] > 0.9)
    True
    """
    inputs = whole_number("inputs", inputs, least=1)
    n = whole_number("n", n, least=inputs + 1)
    coupling = real_number("coupling", coupling, least=0)
    memory = real_number("memory", memory, least=1)
    frozen_until = real_number("frozen_until", frozen_until, least=0)
    duration = real_number("duration", duration, least=1)
    steps_needed = duration * max(1, coupling / 5) / _LONGEST_STEP
    if n * inputs > _MOST_LINKS or n * inputs * steps_needed > _MOST_LINK_STEPS:
        raise ParameterError(
            f"a run is limited to {_MOST_LINKS:,} links and {_MOST_LINK_STEPS:.0e} links × steps, "
            f"got {n * inputs:,} links for {steps_needed:.3g} steps"
        )
    steps_per_record = math.ceil(steps_needed / _RECORDS)
    step = duration / (_RECORDS * steps_per_record)
    steps_per_call = max(1, _LINK_STEPS_PER_CALL // (n * inputs))

    seed = resolve_seed(rng)
    random = np.random.default_rng(derive_seed(seed, "oscillators"))
    others = np.array([random.choice(n - 1, inputs, replace=False) for _ in range(n)])
    sources = others + (others >= np.arange(n)[:, None])
    frequencies, initial_phases = random.uniform(-math.pi, math.pi, (2, n))
    phases = initial_phases.copy()
    weights = np.full((n, inputs), 1 / inputs)
    averages = np.zeros((n, inputs), dtype=np.complex128)
    state = (sources, frequencies, phases, weights, averages)
    global_order, link_order = np.empty((2, _RECORDS))
    with running(progress=progress) as runner:
        for record in range(_RECORDS):
            end = (record + 1) * steps_per_record
            for first in range(end - steps_per_record, end, steps_per_call):
                stop_if_abandoned()
                last = min(first + steps_per_call, end)
                _advance(state, (coupling, memory, frozen_until), step, first, last)
            global_order[record] = abs(np.exp(1j * phases).mean())
            link_order[record] = (weights * np.abs(averages)).sum() / n
            runner.report("oscillators", record + 1, _RECORDS)
    return Oscillators(
        coupling=coupling,
        seed=seed,
        sources=sources,
        weights=weights,
        synchrony=np.abs(averages),
        frequencies=frequencies,
        initial_phases=initial_phases,
        phases=phases,
        times=np.linspace(0, duration, _RECORDS + 1)[1:],
        global_order=global_order,
        link_order=link_order,
    )


@kernel
def _advance(state: Array, rule: Array, step: float, first: int, last: int) -> None:
    sources, frequencies, phases, weights, averages = state
    coupling, memory, frozen_until = rule
    n, inputs = sources.shape
    speeds, synchrony, kept = np.empty(n), np.empty(inputs), math.exp(-step / memory)
    for index in range(first, last):
        now = np.exp(1j * phases)
        for i in range(n):
            pull = 0.0
            for link in range(inputs):
                lag = now[sources[i, link]] * now[i].conjugate()
                pull += weights[i, link] * lag.imag
                averages[i, link] = kept * averages[i, link] + (1 - kept) * lag
            speeds[i] = frequencies[i] + coupling * pull
        ahead = np.exp(1j * (phases + step * speeds))
        for i in range(n):
            pull = 0.0
            for link in range(inputs):
                pull += weights[i, link] * (ahead[sources[i, link]] * ahead[i].conjugate()).imag
            phases[i] += step * (speeds[i] + frequencies[i] + coupling * pull) / 2
            if (index + 0.5) * step < frozen_until:
                continue
            total = 0.0
            for link in range(inputs):
                average = averages[i, link]
                synchrony[link] = math.sqrt(average.real**2 + average.imag**2)
                total += synchrony[link]
            # The exact solution for fixed s: stable at any step, and the weights keep their sum.
            moved = -math.expm1(-step * total)
            for link in range(inputs):
                weights[i, link] += moved * (synchrony[link] / total - weights[i, link])

"""The time and memory that a history takes, at one size and at ten times that."""

import time
import tracemalloc

import edgesat as es
from edgesat.history.events import read_events
from edgesat.history.likelihood import Choices
from edgesat.history.replay import replay

PLANTED = {"preference": 0.8, "fitness": 0.5, "inside": 0.5, "closure": 0.3}


def cost(edges):
    """Return the core-seconds of a whole fit, and the bytes that its arrays take."""
    network = es.grow(edges // 4, model=es.Composed(edges=edges, **PLANTED), rng=1)
    began = time.process_time()
    fit = es.fit_history(network, workers=1)
    seconds = time.process_time() - began
    # Tracing slows Python severalfold, so it covers only the stage that takes the most memory.
    tracemalloc.start()
    Choices(read_events(network, replay(network)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    needed = [name for name, answer in fit.mechanisms.items() if answer.needed == "yes"]
    print(f"{edges:,} edges: {seconds:.1f} s, {peak / 1e6:.0f} MB; needs {', '.join(needed)}")
    return seconds, peak


def main():
    es.fit_history(es.grow(100, p=0.3, m=2, rng=1))
    sizes = [cost(edges) for edges in (1000, 4000, 40_000)]
    slower, larger = (large / small for small, large in zip(*sizes[1:], strict=True))
    print(
        f"ten times the edges: {slower:.1f}× the time, {larger:.1f}× the memory (target about 10)"
    )


if __name__ == "__main__":
    main()

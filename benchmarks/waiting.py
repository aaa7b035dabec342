"""What a user waits for: the first fit, a large one, and whether the time left can be believed."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import edgesat as es
from benchmarks.timing import in_fresh_process, peak_bytes, seconds
from tests.corpus import CORPUS

REAL = ["ca-netscience.mtx", "USAir97.net", "wiki-Vote.txt"]


def first_fits():
    command = [sys.executable, "-m", "edgesat", "fit", "--example", "karate", "--seed", "1"]
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"NUMBA_CACHE_DIR": cache}
        run = partial(subprocess.run, command, env=env, check=True, capture_output=True)
        print(f"karate: {seconds(run):.0f} s the first time, then {seconds(run):.0f} s", flush=True)


def follow(name, data):
    es.fit(es.example("florentine"), rng=1)  # Loads the kernels.
    heard, began = [], time.perf_counter()

    def listen(label, done, total):
        heard.append((time.perf_counter() - began, done / total))

    es.fit(data, rng=1, progress=listen)
    whole, factors = time.perf_counter() - began, []
    for fifths in range(1, 5):
        spent, share = next(each for each in heard if each[1] >= fifths / 5)
        factors.append(f"{(spent - heard[0][0]) * (1 - share) / share / (whole - spent):.2f}")
    print(f"{name}: {whole:.0f} s and {peak_bytes() / 1e9:.1f} GB", end="; ")
    print(f"time left, as said over as found, at each fifth: {', '.join(factors)}", flush=True)


def main():
    first_fits()
    data = {name: es.example(name) for name in ("karate", "lesmis")}
    data |= {name: CORPUS / "networks" / name for name in REAL if CORPUS.exists()}
    for name, each in data.items():
        in_fresh_process(follow, name, each)


if __name__ == "__main__":
    main()

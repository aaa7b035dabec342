"""Remake the weights: ``python -m training``. Simulations are kept in ``build/training``."""

import argparse
import multiprocessing
from functools import partial
from pathlib import Path

import numpy as np

from edgesat.snapshot.trained import WEIGHTS
from training.drift import reference
from training.simulate import joined, shard

SHARDS, EPOCHS = 50, 16

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("build/training"))
    parser.add_argument("--shards", type=int, default=SHARDS)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with multiprocessing.get_context("spawn").Pool() as pool:
        indices = [*range(options.shards), *range(-(options.shards // 25), 0)]
        data = joined(pool.map(partial(shard, options.folder), indices, chunksize=1))

    from training.train import train

    np.savez_compressed(options.output, **train(data, options.epochs), **reference())

"""Draw the paper's figures and measure its claims, into one folder."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from edgesat.io.output import UNASKED, PathLike, check_output, make_folder, write_each, write_result
from edgesat.paper.claim import Claim
from edgesat.paper.claims import CLAIMS
from edgesat.paper.figures import FIGURES, Plate
from edgesat.paper.study import Study, fly_example, yeast_example
from edgesat.report.html import embed, render
from edgesat.support.display import Shown
from edgesat.support.parallel import Runner
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed

_PLATE_FILES = [f"{stem}.{suffix}" for stem in FIGURES for suffix in ("pdf", "png", "csv")]


@dataclass(frozen=True, kw_only=True, eq=False)
class Reproduction(Shown):
    """What `reproduce` made."""

    page: Path  # The HTML page, beside the other files.
    seed: int
    claims: tuple[Claim, ...] = field(repr=False)
    # By file stem, such as ``"fig1"``: the `title`, `caption`, Matplotlib `figure` and `table`.
    plates: dict[str, Plate] = field(repr=False)

    @property
    def headline(self) -> str:
        held = f"{sum(claim.holds for claim in self.claims)} of {len(self.claims)} claims"
        return f"{held} hold in full. Seed {self.seed}. See {self.page}"

    def summary(self) -> str:
        """A line for each claim, and where the files are."""
        lines = []
        for claim in self.claims:
            lines.append(f"{claim.status:<14} {claim.claim}")
            if claim.parts_that_hold and claim.parts_that_fail:
                lines.append(f"{'':<14} Fails: {'; '.join(claim.parts_that_fail)}.")
        return "\n".join([*lines, "", self.headline])


def reproduce(
    folder: PathLike,
    *,
    quick: bool = False,
    fly: object = None,
    yeast: object = None,
    force: bool = False,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    runner: Runner | None = None,
) -> Reproduction:
    """Draw Figs 1–7 of Lorimer, Gomez and Stoop (2015), and measure the paper's claims.

    Writes each figure as PDF, PNG and CSV, with ``index.html`` and ``claims.json``.

    Parameters
    ----------
    folder : path
        Made if it is missing.
    quick : bool
        Use a tenth of the networks, and a coarser phase diagram.
    fly : path, graph or degrees, optional
        A network for Figs 4f and 5. By default the karate club, marked as a stand-in.
    yeast : path or array, optional
        Family sizes for Fig. 2b, one for each family. By default the co-appearance
        counts of Les Misérables, marked as a stand-in.
    force : bool
        Replace files that have those names.
    rng, workers, executor, progress
        As for `fit`. A `runner` may stand for the last three.
    """
    seed = resolve_seed(rng)
    with running(workers, executor, progress, runner) as runner:
        network, sizes = fly_example(fly), yeast_example(yeast)
        study = Study(seed=seed, quick=quick, runner=runner, fly=network, yeast=sizes)
        inputs = [given for given in (fly, yeast) if isinstance(given, str | os.PathLike)]
        page = prepare_folder(folder, inputs, force) / "index.html"
        plates = {stem: draw(study) for stem, draw in FIGURES.items()}
        claims = tuple(judge(study) for judge in CLAIMS)
    made = Reproduction(page=page, seed=seed, claims=claims, plates=plates)
    _write(made, study, force)
    return made


def prepare_folder(folder: PathLike, inputs: Sequence[PathLike], force: bool) -> Path:
    """Make the folder, and check that each file can be written there and is none of `inputs`."""
    target = make_folder(folder)
    for name in ("index.html", "claims.json", *_PLATE_FILES):
        check_output(target / name, inputs, UNASKED, force)
    return target


def _write(made: Reproduction, study: Study, force: bool) -> None:
    origins = [each.data.origin for each in (study.fly, study.yeast) if not each.is_stand_in]
    images = {stem: embed(plate.figure) for stem, plate in made.plates.items()}
    page = render("paper.html", made=made, origins=origins, images=images, quick=study.quick)
    claims = msgspec.json.format(msgspec.json.encode(made.claims)) + b"\n"
    files: dict[str, Any] = {"index.html": page, "claims.json": claims}
    for stem, one in made.plates.items():
        one.figure.set_layout_engine(None)  # With any engine, even "none", a save draws twice.
        files |= {f"{stem}.pdf": one.figure, f"{stem}.png": one.figure, f"{stem}.csv": one.table}
    write = partial(write_result, kind=UNASKED, force=force)
    write_each(*(partial(write, made.page.with_name(name), files[name]) for name in files))

"""Draw the paper's figures and measure its claims, into one folder."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

import matplotlib
import msgspec

from edgesat._version import __version__
from edgesat.io.convert import as_data
from edgesat.io.output import UNASKED, PathLike, check_output, make_folder, write_each, write_result
from edgesat.network import Data
from edgesat.paper.claim import Claim
from edgesat.paper.degree_claims import DEGREE_CLAIMS
from edgesat.paper.degree_figures import figure_1, figure_3, figure_4
from edgesat.paper.example_claims import EXAMPLE_CLAIMS
from edgesat.paper.example_figures import figure_2, figure_5
from edgesat.paper.examples import Examples, checked_network
from edgesat.paper.plate import Plate
from edgesat.paper.study import Study
from edgesat.paper.theory_claims import THEORY_CLAIMS
from edgesat.paper.theory_figures import figure_6, figure_7, figure_continuity
from edgesat.report.html import embed, render
from edgesat.support.display import shown
from edgesat.support.parallel import Runner
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed

_STEMS = (*(f"fig{number}" for number in range(1, 8)), "continuity")
_FILES = (
    "index.html",
    "claims.json",
    *(f"{stem}.{suffix}" for stem in _STEMS for suffix in ("pdf", "png", "csv")),
)


@shown
@dataclass(frozen=True, kw_only=True, eq=False)
class Reproduction:
    """What `reproduce` made.

    Attributes
    ----------
    page : Path
        The HTML page, beside the other files.
    plates : dict
        By file stem, such as ``"fig1"``: the `title`, `caption`, Matplotlib `figure` and `table`.
    """

    page: Path
    seed: int
    claims: tuple[Claim, ...] = field(repr=False)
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
        study = Study(seed=seed, quick=quick, runner=runner)
        sizes_format = None if isinstance(yeast, Data) else "values"
        examples = Examples(
            study=study,
            fly=None if fly is None else checked_network(fly),
            yeast=None if yeast is None else as_data(yeast, format=sizes_format),
        )
        inputs = [given for given in (fly, yeast) if isinstance(given, str | os.PathLike)]
        target = prepare_folder(folder, inputs, force)
        plates = dict(zip(_STEMS, _plates(study, examples), strict=True))
        claims = (
            *(measure(study) for measure in DEGREE_CLAIMS + THEORY_CLAIMS),
            *(measure(examples) for measure in EXAMPLE_CLAIMS),
        )
        made = Reproduction(page=target / "index.html", seed=seed, claims=claims, plates=plates)
        _write(made, examples, force)
    return made


def prepare_folder(folder: PathLike, inputs: Iterable[PathLike], force: bool = False) -> Path:
    """Make the folder, and check that each file can be written there and is none of `inputs`."""
    target, sources = make_folder(folder), list(inputs)
    for name in _FILES:
        check_output(target / name, sources, UNASKED, force)
    return target


def _plates(study: Study, examples: Examples) -> list[Plate]:
    first = [figure_1(study), figure_2(examples), figure_3(study), figure_4(examples)]
    return [*first, figure_5(examples), figure_6(study), figure_7(study), figure_continuity(study)]


def _write(made: Reproduction, examples: Examples, force: bool) -> None:
    page = render(
        "paper.html",
        made=made,
        origins=[data.origin for data in (examples.fly, examples.yeast) if data is not None],
        images={stem: embed(plate.figure) for stem, plate in made.plates.items()},
        quick=examples.study.quick,
    )
    claims = msgspec.json.format(msgspec.json.encode(made.claims)) + b"\n"
    contents: dict[str, Any] = {"index.html": page, "claims.json": claims}
    for stem, plate in made.plates.items():
        plate.figure.set_layout_engine(None)  # With any engine, even "none", a save draws twice.
        contents[f"{stem}.csv"] = plate.table
        for suffix in ("png", "pdf"):
            contents[f"{stem}.{suffix}"] = partial(_save_figure, plate, suffix, made.seed)
    write = partial(write_result, kind=UNASKED, force=force)
    write_each(*(partial(write, made.page.with_name(name), contents[name]) for name in _FILES))


def _save_figure(plate: Plate, suffix: str, seed: int, stream: IO[bytes]) -> None:
    maker = f"edgesat {__version__}, seed {seed}"
    metadata = {"Software": maker} if suffix == "png" else {"Creator": maker, "CreationDate": None}
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # Journals refuse the default Type 3 fonts.
        plate.figure.savefig(stream, format=suffix, dpi=300, metadata=metadata)

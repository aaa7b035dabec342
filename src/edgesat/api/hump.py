"""`hump`: the paper's own question."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack

from edgesat.api.analysis import shape_and_models
from edgesat.api.fit import check_replicates
from edgesat.api.result import FitResult
from edgesat.findings import Findings
from edgesat.io.convert import as_data
from edgesat.io.options import ReadOptions
from edgesat.models.saturation import SATURATION
from edgesat.network import Data
from edgesat.report.shape.page import hump_facts, render_hump, summarise_hump
from edgesat.report.shape.text import fitted_parts, shape_sentence
from edgesat.report.style import Figure
from edgesat.support.parallel import Runner, serial_blas
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed


class HumpResult(FitResult):
    """What `hump` found: a fit of the paper's model alone, told as the paper would tell it."""

    def _rows(self) -> Iterator[tuple[str, str]]:
        return iter(hump_facts(self.findings))

    def summary(self, *, details: bool = False) -> str:
        """The text that ``edgesat hump`` prints. It holds all the `details` either way."""
        return summarise_hump(self.findings)

    def figure(self) -> Figure:
        """Draw P(k) with its hump, the model's band, and its place on the phase diagram."""
        from edgesat.paper.hump_figure import draw_hump_figure

        return draw_hump_figure(self.findings)

    def _page(self) -> str:
        return render_hump(self.findings, self.figure())


def hump(
    data: object,
    *,
    replicates: int | None = None,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    **reading: Unpack[ReadOptions],
) -> HumpResult:
    """Say whether the degrees are a power law that ends in a hump, and whether saturation fits.

    The arguments are those of `fit`, and so are the numbers, given the same seed. Values are
    fitted by a sum of the model's prototypes.

    Examples
    --------
    >>> import edgesat
    >>> found = hump(edgesat.grow(300, p="1/24", m=2, rng=1), rng=1).findings
    >>> found.hump.outcome, found.models["saturation"].parameters["m"].estimate
    ('hump', 2)
    """
    replicates, seed = check_replicates(replicates), resolve_seed(rng)
    found = as_data(data, **reading)
    with running(workers, executor, progress) as runner:
        return HumpResult(analyse_hump(found, replicates=replicates, seed=seed, runner=runner))


def analyse_hump(data: Data, *, replicates: int | None, seed: int, runner: Runner) -> Findings:
    """Find the shape, and fit the paper's model. The verdict also says why, if none was fitted."""
    with serial_blas():
        findings = shape_and_models(data, [SATURATION], replicates, seed, runner)
    shape = shape_sentence(findings)
    verdict = shape if fitted_parts(findings) else f"{shape} {findings.verdict}"
    return replace(findings, shape=shape, verdict=verdict)

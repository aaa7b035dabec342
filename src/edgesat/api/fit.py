"""`fit`, and its result, which can plot, save and report itself."""

from __future__ import annotations

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from edgesat.api.analysis import analyse
from edgesat.checks import whole_number
from edgesat.engine.grow import grow
from edgesat.engine.model import Model
from edgesat.errors import InputError, ParameterError
from edgesat.findings import SCHEMA, Findings
from edgesat.fitting.families import choose_families, fitted_model
from edgesat.fitting.model_fit import ModelFit
from edgesat.io.convert import as_data
from edgesat.io.output import FIT, REPORT, write_result
from edgesat.network import Network, with_origin
from edgesat.parallel import Progress, Runner
from edgesat.report.degree_plots import plot_survival
from edgesat.report.terminal import summarise
from edgesat.seeds import RNGLike, derive_seed, resolve_seed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REPLICATES = 999
FEWEST_REPLICATES = 99


@dataclass(frozen=True, repr=False)
class FitResult:
    """What `fit` found. `findings` holds all of it, under the names that `to_dict` uses."""

    findings: Findings

    @property
    def verdict(self) -> str:
        """A few plain sentences."""
        return self.findings.verdict

    @property
    def best_model(self) -> str | None:
        """The name of the simplest model that is not rejected."""
        return self.findings.best_model

    @property
    def models(self) -> dict[str, ModelFit]:
        """Each model's parameters and test, simplest first."""
        return self.findings.models

    def __repr__(self) -> str:
        return f"<FitResult: {self.verdict}>"

    def __str__(self) -> str:
        return self.summary()

    def summary(self) -> str:
        """The text that ``edgesat fit`` prints."""
        return summarise(self.findings)

    def to_json(self) -> str:
        """Strict JSON, as ``edgesat fit --json`` prints it."""
        return msgspec.json.encode(self.findings).decode()

    def to_dict(self) -> dict[str, Any]:
        """The same as `to_json`, as dictionaries and lists."""
        return msgspec.json.decode(self.to_json(), type=dict[str, Any])

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the JSON, which `load` reads. Only a saved fit is replaced, unless by `force`."""
        write_result(path, self.to_json() + "\n", FIT, force=force)

    def report(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the self-contained HTML report. Only a report is replaced, unless by `force`."""
        from edgesat.report.page import render_report

        write_result(path, render_report(self.findings), REPORT, force=force)

    def plot(self, ax: Axes | None = None, *, model: str | None = None) -> Axes:
        """Draw the survival function in the band of `model`: the best, or else the closest."""
        return plot_survival(self.findings, model=model, ax=ax)

    def fitted_model(self, model: str | None = None) -> Model:
        """A model at its point estimate, for `grow` or `ensemble`: the best, or the closest."""
        name = self._name(model)
        return fitted_model(name, self.models[name])

    def sample(self, count: int, *, model: str | None = None, rng: RNGLike = None) -> list[Network]:
        """Grow `count` surrogate networks of the data's size from a fitted model.

        `model` is the best by default, or else the closest. Surrogates of a rejected model
        show what that model makes, not what the data are like; their ``origin.notes`` say so.
        Without `rng`, they follow from the fit's own seed.
        """
        count, name = whole_number("count", count, least=0), self._name(model)
        seed = self.findings.provenance.seed if rng is None else resolve_seed(rng)
        fit, grower = self.models[name], self.fitted_model(name)
        notes = (f"The {name} model was rejected for the data.",) if fit.rejected else ()
        networks = (
            grow(fit.nodes, model=grower, rng=derive_seed(seed, "surrogate", index))
            for index in range(count)
        )
        return [with_origin(one, notes=notes) for one in networks]

    def _name(self, model: str | None) -> str:
        name = model or self.findings.shown_model
        if name is None:
            raise ParameterError("no growth model was fitted to these data")
        if name not in self.models:
            raise ParameterError(f"{name!r} is not among the fitted: {', '.join(self.models)}")
        return name


def fit(
    data: object,
    *,
    models: Iterable[str] | str | None = None,
    replicates: int | None = None,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> FitResult:
    """Say which growth mechanism could have made a network, and where the fit fails.

    Parameters
    ----------
    data
        What `read` returns, a path, a NetworkX or igraph graph, a sparse matrix, an edge
        table, or a 1-D array of degrees. `Values` are fitted by a superposition instead.
    models : list of str, optional
        Any of ``random``, ``barabasi_albert``, ``saturation``, ``word_web``, ``attachment``
        and ``extended``. All by default.
    replicates : int, optional
        The networks simulated for each model's test: 999 by default, and at least 99.
    rng : int, SeedSequence or Generator, optional
        By default a seed is drawn. It is recorded in the result's provenance.
    workers, executor, progress
        As in `Runner`. They never change the result.

    Raises
    ------
    InputError
        If `data` cannot be read as one of the kinds above.
    ParameterError
        For an unknown model, or too few replicates.

    Examples
    --------
    >>> import networkx
    >>> result = fit(networkx.karate_club_graph(), models=["saturation"], rng=1)
    >>> result.best_model, result.models["saturation"].parameters["m"].estimate
    ('saturation', 2)
    """
    names, seed = choose_families(models), resolve_seed(rng)
    replicates = check_replicates(replicates)
    runner = Runner(workers=workers, executor=executor, progress=progress)
    return FitResult(analyse(as_data(data), names, replicates=replicates, seed=seed, runner=runner))


def check_replicates(replicates: int | None) -> int:
    """Return the number of networks to simulate for each test."""
    if replicates is None:
        return REPLICATES
    return whole_number("replicates", replicates, least=FEWEST_REPLICATES)


@dataclass(frozen=True)
class _Version:
    schema: int


def load(path: str | os.PathLike[str]) -> FitResult:
    """Read a fit that `FitResult.save`, ``--save`` or ``--json`` wrote.

    Raises
    ------
    InputError
        If the file is not a saved fit, or comes from a later version of edgesat.
    """
    try:
        content = Path(path).expanduser().read_bytes()
        schema = msgspec.json.decode(content, type=_Version).schema
        if schema != SCHEMA:
            raise InputError(f"{path} has format {schema}, and this edgesat reads format {SCHEMA}")
        return FitResult(msgspec.json.decode(content, type=Findings))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{path} is not a saved fit: {error}") from error

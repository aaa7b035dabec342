"""Fit many inputs with the same settings, and compare them."""

import dataclasses
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import joblib
import polars as pl

from edgesat.api.analysis import analyse
from edgesat.api.attributes import name_attributes
from edgesat.api.document import Document
from edgesat.api.fit import check_replicates
from edgesat.api.hump import analyse_hump
from edgesat.api.result import FitResult
from edgesat.errors import InputError, ParameterError
from edgesat.findings import SCHEMA, Findings
from edgesat.groups.units import short_names
from edgesat.io.checkpoint import Checkpoint
from edgesat.io.convert import as_data
from edgesat.io.options import ReadOptions, parse_options
from edgesat.io.output import FIT, PathLike
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.chosen import Names
from edgesat.models.catalogue import FAMILIES, ModelsLike, choose_families, mechanisms_named
from edgesat.models.family import Family
from edgesat.network import Data
from edgesat.report.batch import FITS, Layout, Row
from edgesat.report.groups.survival import draw_fits
from edgesat.report.shape.table import HUMPS
from edgesat.report.style import Figure
from edgesat.support.parallel import Runner
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike

# On a cluster, so many inputs or more are a task each. Fewer take turns on all of the workers.
_WHOLE_FITS_FROM = 8
# What fails one row. Anything else, such as a lost cluster or a full disk, stops the run.
_OWN_FAULTS = (InputError, ParameterError, MemoryError)
_Find = Callable[..., Findings]


@dataclass(frozen=True, kw_only=True)
class Comparison(Document):
    """The fits of many inputs, with a row for each, in the order given."""

    rows: tuple[Row, ...]
    seed: int
    families: tuple[Family, ...] = ()
    layout: Layout = FITS
    _saved_as = FIT

    @property
    def headline(self) -> str:
        return f"{len(self.rows):,} inputs, of which {len(self.errors):,} failed."

    def _rows(self) -> Iterator[tuple[str, str | None]]:
        return (
            (row.name, row.findings.verdict if row.findings else row.error) for row in self.rows
        )

    def __str__(self) -> str:
        return self.summary()

    @property
    def results(self) -> dict[str, FitResult]:
        """The result for each input that did not fail, by name."""
        return {
            row.name: FitResult(row.findings, self.families) for row in self.rows if row.findings
        }

    @property
    def errors(self) -> dict[str, str]:
        """Why each of the other inputs failed, by name."""
        return {row.name: row.error for row in self.rows if row.error}

    def table(self) -> pl.DataFrame:
        """One row an input: its size, best model, answers, and the parameters that are findings."""
        return self.layout.table(self.rows)

    def figure(self) -> Figure:
        """Draw the degrees of each input that did not fail, in its model's band."""
        if not (fits := [(row.name, row.findings) for row in self.rows if row.findings]):
            raise InputError("none of the inputs could be fitted, so there is nothing to draw")
        return draw_fits(fits)

    def summary(self) -> str:
        """The comparison as plain text."""
        return self.layout.summarise(self.rows, self.seed)

    def _content(self) -> dict[str, Any]:
        """Under ``fits``, each input's own JSON, with its ``file`` and ``error``."""
        fits = [
            {"file": row.name, "error": row.error} | (vars(row.findings) if row.findings else {})
            for row in self.rows
        ]
        return {"schema": SCHEMA, "seed": self.seed, "fits": fits}

    def _page(self) -> str:
        return self.layout.render(self.rows, self.seed)


def fit_many(
    inputs: Iterable[object] | Mapping[str, object],
    *,
    models: ModelsLike = None,
    attributes: Names = None,
    position: Names = None,
    born: str | None = None,
    without: Iterable[str] | str | None = None,
    all_events: bool = False,
    replicates: int | None = None,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    checkpoint: PathLike | None = None,
    **reading: Unpack[ReadOptions],
) -> Comparison:
    """Fit each input as `fit` would with the same seed. A bad input fails only its own row.

    Parameters
    ----------
    inputs : iterable or mapping
        Paths, or anything else that `fit` takes. A mapping gives the rows their names.
        Files are read in this process, so a cluster's workers need no shared disk.
    **reading
        The keywords of `read`; they apply to every input.
    attributes, position, born
        As for `fit`. Each must be there in every input.
    models, without, all_events, replicates, rng, workers, executor, progress
        As for `fit`.
    checkpoint : path, optional
        A folder in which each finished fit is saved. A later call takes from it the fits of
        the same data, settings and version; and the seed, if neither call gave one.
        It is not used with models of your own.

    Raises
    ------
    ParameterError
        For a bad setting, before any input is read.
    """
    families, replicates = choose_families(models), check_replicates(replicates)
    names = [family.name for family in families]
    # Nothing shows whether a generator has changed since a piece was saved.
    checkpoint = checkpoint if set(names) <= set(FAMILIES) else None
    options: dict[str, Any] = {"replicates": replicates, "all_events": all_events}
    options["without"] = mechanisms_named(without, catalogue())
    asked = name_attributes(attributes, position, born)
    store = Checkpoint(checkpoint, {"models": names, **options, **asked}, rng=rng)
    find = partial(analyse, families=families, seed=store.seed, named=asked, **options)
    with running(workers, executor, progress) as runner:
        rows = _fit_all(inputs, reading, find, store, runner)
    return Comparison(rows=rows, seed=store.seed, families=tuple(families))


def hump_many(
    inputs: Iterable[object], runner: Runner, reading: ReadOptions, checkpoint: Any, **settings: Any
) -> Comparison:
    """Ask `hump` of each input, as `fit_many` asks `fit`."""
    replicates = settings["replicates"]
    store = Checkpoint(checkpoint, {"verb": "hump", "replicates": replicates}, rng=settings["rng"])
    find = partial(analyse_hump, replicates=replicates, seed=store.seed)
    rows = _fit_all(inputs, reading, find, store, runner)
    return Comparison(rows=rows, seed=store.seed, layout=HUMPS)


def _fit_all(
    inputs: Any, reading: ReadOptions, find: _Find, store: Checkpoint, runner: Runner
) -> tuple[Row, ...]:
    parse_options(**reading)
    named, fit_job = _name_inputs(inputs), partial(_fit_job, find=find)
    rows: dict[int, Row] = {}
    fitted = 0

    def report_progress() -> None:
        # Saved and unreadable inputs take no time, and would spoil the estimate of time left.
        runner.report("files", fitted, fitted + len(named) - len(rows))

    def unfinished() -> Iterator[_Job]:
        for index, (name, source) in enumerate(named):
            try:
                data = as_data(source, **reading)
            except _OWN_FAULTS as error:
                rows[index] = _failed(name, error, source)
                continue
            key = _fingerprint(data)
            if saved := store.load(key, Findings):
                rows[index] = Row(name=name, findings=saved)
            else:
                yield _Job(index, name, key, data)

    report_progress()
    finished: Generator[tuple[_Job, Row]]
    if runner.executor is not None and len(named) >= _WHOLE_FITS_FROM:
        jobs = list(unfinished())
        task = partial(fit_job, runner=Runner(workers=1))
        done = Runner(executor=runner.executor).as_finished(task, jobs, "files")
        finished = ((jobs[position], row) for position, row in done)
    else:
        finished = ((job, fit_job(job, runner=runner)) for job in unfinished())
    with closing(finished):
        for job, row in finished:
            rows[job.place] = row
            fitted += 1
            if row.findings is not None:
                store.save(job.key, row.findings)
            report_progress()
    report_progress()
    return tuple(rows[index] for index in range(len(named)))


class _Job(NamedTuple):
    place: int
    name: str
    key: str
    data: Data


def _fit_job(job: _Job, *, find: _Find, runner: Runner) -> Row:
    try:
        return Row(name=job.name, findings=find(job.data, runner=runner))
    except _OWN_FAULTS as error:
        return _failed(job.name, error)


def _failed(name: str, error: Exception, source: object = None) -> Row:
    cause = "not enough memory" if isinstance(error, MemoryError) else str(error)
    if isinstance(source, str | os.PathLike):
        cause = cause.replace(f"cannot read {source}:", "cannot read it:")
    return Row(name=name, error=_as_text(cause).removeprefix(f"{Path(name).name}: "))


def _name_inputs(inputs: Iterable[object] | Mapping[str, object]) -> list[tuple[str, object]]:
    if isinstance(inputs, str | os.PathLike) or not isinstance(inputs, Iterable):
        raise ParameterError("fit_many takes a list or a mapping of inputs; for one, use fit")
    if isinstance(inputs, Mapping):
        names, sources = list(map(str, inputs)), list(inputs.values())
    else:
        sources = list(inputs)
        paths = [
            Path(source if isinstance(source, str | os.PathLike) else f"input {position}")
            for position, source in enumerate(sources, start=1)
        ]
        names = short_names(paths)
    if not sources:
        raise ParameterError("there are no inputs to fit")
    return list(zip(map(_as_text, names), sources, strict=True))


def _as_text(text: str) -> str:
    """A file's name need not be valid text, but JSON must be."""
    return text.encode(errors="replace").decode()


def _fingerprint(data: Data) -> str:
    """Digest all that a fit can see of the data, which covers the way it was read."""
    fields = [getattr(data, each.name) for each in dataclasses.fields(data)]
    return str(joblib.hash([type(data).__name__, fields], hash_name="sha1"))

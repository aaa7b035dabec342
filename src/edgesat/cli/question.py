"""What `edgesat fit` and `hump` share: ask of one input or of several, write, and print."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import edgesat as es
from edgesat.cli import options, outputs
from edgesat.cli.outputs import Output
from edgesat.errors import InputError, ParameterError
from edgesat.io.options import ReadOptions
from edgesat.io.output import UNASKED, table_kind
from edgesat.support.checks import whole_number
from edgesat.support.progress import note
from edgesat.support.text import counted

_FIT_TABLE = table_kind("table of fits", "file", "nodes", "edges")
_CORE_TABLE = table_kind("table of a core", "name", "degree", "saturation")


@dataclass(frozen=True, kw_only=True)
class Question:
    """A verb with its inputs and outputs. The fields are named after the options."""

    verb: Literal["fit", "hump"]
    files: Sequence[str]
    example: str | None
    reading: ReadOptions
    checkpoint: Path | None
    json: bool
    details: bool = False
    force: bool
    wanted: Sequence[Output]
    table: Path | None
    core: Path | None = None
    surrogates: Sequence[Path] = ()

    def check(self, plugins: Sequence[Path] = ()) -> None:
        """Refuse inputs that do not go together, and what could not or must not be written."""
        files = self.files
        if bool(files) == (self.example is not None):
            raise ParameterError("give either one or more files, or --example karate")
        if files.count("-") > 1:
            raise ParameterError("standard input can be read only once")
        if self.checkpoint is not None and len(files) < 2:
            raise ParameterError("--checkpoint applies to several files; one fit is one piece")
        if (self.core or self.surrogates) and len(files) > 1:
            flag = "--core" if self.core else "--surrogates"
            raise ParameterError(f"{flag} applies to one file, but {len(files)} were given")
        numbered = [Output("--surrogates", path, UNASKED, str) for path in self.surrogates]
        outputs.check([*self._outputs, *numbered], [*files, *map(str, plugins)], self.force)

    def answer(self, settings: dict[str, Any], workers: int | None, scheduler: str | None) -> None:
        """`settings` are the verb's own keywords."""
        from edgesat.api.fit import check_replicates
        from edgesat.report.shape.page import summarise_hump
        from edgesat.report.terminal import WIDTH, summarise
        from edgesat.support.seeds import resolve_seed

        check_replicates(settings["replicates"])
        resolve_seed(settings["rng"])  # A bad one is refused before any file is read.
        if len(self.files) > 1:
            return self._answer_many(settings, workers, scheduler)
        source = self.files[0] if self.example is None else es.example(self.example)
        self._check_data(data := es.as_data(source, **self.reading))
        options.note_reading(data.origin)
        with options.open_runner(workers, scheduler) as runner:
            result = getattr(es, self.verb)(data, **settings, **vars(runner))
        columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH
        width = min(max(columns, 60), WIDTH)
        if self.verb == "fit":
            text = summarise(result.findings, width=width, details=self.details)
        else:
            text = summarise_hump(result.findings, width)
        with outputs.then_print(result.to_json() if self.json else text):
            outputs.write(self._outputs, result, self.force, lambda: self._write_surrogates(result))

    def _answer_many(
        self, settings: dict[str, Any], workers: int | None, scheduler: str | None
    ) -> None:
        from edgesat.api.batch import hump_many

        files, reading = self.files, self.reading
        job = self.verb, list(map(os.path.realpath, files)), reading, settings
        with options.checkpoint_folder(self.checkpoint, *job) as folder:
            with options.open_runner(workers, scheduler) as runner:
                if self.verb == "hump":
                    result = hump_many(files, runner, reading, folder, **settings)
                else:
                    result = es.fit_many(
                        files, checkpoint=folder, **settings | vars(runner), **reading
                    )
            with outputs.then_print(result.to_json() if self.json else result.summary()):
                outputs.write(self._outputs, result, self.force)
        if failed := sum(row.error is not None for row in result.rows):
            raise InputError(f"{failed} of the {len(self.files)} files could not be fitted")

    @property
    def _outputs(self) -> list[Output]:
        core = Output("--core", self.core, _CORE_TABLE, lambda x: x.findings.structure.core_table())
        return [*self.wanted, Output("--table", self.table, _FIT_TABLE, self._table), core]

    def _table(self, result: Any) -> object:
        from edgesat.report.batch import FITS, Row
        from edgesat.report.shape.table import HUMPS

        if len(self.files) > 1:
            return result.table()
        row = Row(name=result.findings.data.source, findings=result.findings)
        return (FITS if self.verb == "fit" else HUMPS).table([row])

    def _check_data(self, data: "es.Network | es.Degrees | es.Values") -> None:
        """Refuse outputs that these data cannot give."""
        from edgesat.report.snapshot.cautions import why_not_judged

        if self.core is not None and not (isinstance(data, es.Network) and data.n_edges):
            raise ParameterError("--core needs a network's edges, and these data have none")
        if not self.surrogates:
            return
        if isinstance(data, es.Values):
            raise ParameterError("--surrogates needs a network or its degrees, not values")
        if obstacle := why_not_judged(data):
            raise ParameterError(f"--surrogates needs a fitted model. {obstacle}")

    def _write_surrogates(self, result: "es.FitResult") -> None:
        if not (paths := self.surrogates):
            return
        networks = result.sample(len(paths))
        for network, path in zip(networks, paths, strict=True):
            options.check_outputs([(path, UNASKED)], force=self.force)  # It may be there by now.
            es.write(network, path, drop_isolated=True, force=True)
        first = networks[0].origin
        note(f"Wrote {counted(len(paths), 'network')} from {paths[0]} on, each {first.source}.")
        for sentence in first.notes:
            note(sentence)
        if not all(network.degrees.all() for network in networks):
            note("Some have isolated nodes, which CSV and TSV files do not show.")


def numbered_paths(path: Path, count: int) -> list[Path]:
    """The files of so many surrogates."""
    from edgesat.io.writer import output_format

    output_format(path)
    count = whole_number("--surrogate-count", count, least=1, most=10_000)
    ending = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    stem, digits = path.name.removesuffix(ending), len(str(count))
    return [path.with_name(f"{stem}-{n:0{digits}}{ending}") for n in range(1, count + 1)]

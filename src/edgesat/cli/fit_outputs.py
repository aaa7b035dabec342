"""The files of `edgesat fit` and `hump`: checked before the work, and written after it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgesat.cli.options import check_outputs
from edgesat.errors import ParameterError
from edgesat.io.output import FIT, PLOT, REPORT, UNASKED, Kind, table_kind, write_each, write_result
from edgesat.support.checks import whole_number
from edgesat.support.progress import note
from edgesat.support.text import counted

if TYPE_CHECKING:
    import polars as pl

    from edgesat.api.batch import Comparison
    from edgesat.api.result import FitResult
    from edgesat.network import Data

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
_IMAGE_SUFFIXES = (".png", ".pdf", ".svg")
_FIT_TABLE = table_kind("table of fits", "file", "nodes", "edges")
_CORE_TABLE = table_kind("table of a core", "name", "degree", "saturation")


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """Where each kind of file goes, if it is wanted. The fields are named after the options."""

    report: Path | None
    save: Path | None
    table: Path | None
    plot: Path | None
    core: Path | None = None
    surrogates: Path | None = None
    surrogate_count: int = 0
    force: bool

    def check(
        self,
        files: Sequence[str],
        example: str | None,
        checkpoint: Path | None,
        plugins: Sequence[Path] = (),
    ) -> None:
        """Refuse inputs that do not go together, and what could not or must not be written."""
        if bool(files) == (example is not None):
            raise ParameterError("give either one or more files, or --example karate")
        if files.count("-") > 1:
            raise ParameterError("standard input can be read only once")
        if checkpoint is not None and len(files) < 2:
            raise ParameterError("--checkpoint applies to several files; one fit is one piece")
        single = {"--core": self.core, "--surrogates": self.surrogates}
        for flag, path in single.items():
            if path is not None and len(files) > 1:
                raise ParameterError(f"{flag} applies to one file, but {len(files)} were given")
        _require_suffix("--table", self.table, _TABLE_SUFFIXES)
        _require_suffix("--core", self.core, _TABLE_SUFFIXES)
        _require_suffix("--plot", self.plot, _IMAGE_SUFFIXES)
        typed = [(self.report, REPORT), (self.save, FIT), (self.plot, PLOT)]
        typed += [(self.table, _FIT_TABLE), (self.core, _CORE_TABLE)]
        numbered = [(path, UNASKED) for path in self._surrogate_paths()]
        check_outputs(typed + numbered, [*files, *map(str, plugins)], self.force)

    def check_data(self, data: Data) -> None:
        """Refuse outputs that these data cannot give."""
        from edgesat.network import Network, Values
        from edgesat.report.snapshot.cautions import why_not_judged

        if self.core is not None and not (isinstance(data, Network) and data.n_edges):
            raise ParameterError("--core needs a network's edges, and these data have none")
        if self.surrogates is None:
            return
        if isinstance(data, Values):
            raise ParameterError("--surrogates needs a network or its degrees, not values")
        if obstacle := why_not_judged(data):
            raise ParameterError(f"--surrogates needs a fitted model. {obstacle}")

    def write(self, result: FitResult | Comparison) -> None:
        """Write each file that is wanted, even if another fails."""
        from edgesat.api.result import FitResult

        files: list[tuple[Path | None, Kind, Callable[[], Any]]] = [
            (self.save, FIT, lambda: result.to_json() + "\n"),
            (self.report, REPORT, result._page),
            (self.table, _FIT_TABLE, partial(_table, result)),
            (self.plot, PLOT, result.figure),
        ]
        writes = [partial(self._write, path, kind, make) for path, kind, make in files if path]
        if isinstance(result, FitResult):
            if self.core and (structure := result.findings.structure):
                writes.append(partial(self._write, self.core, _CORE_TABLE, structure.core_table))
            writes.append(partial(self._write_surrogates, result))
        write_each(*writes)

    def _write(self, path: Path, kind: Kind, make: Callable[[], Any]) -> None:
        write_result(path, make(), kind, force=self.force)
        note(f"Wrote {path}.")

    def _write_surrogates(self, result: FitResult) -> None:
        from edgesat.io.writer import write

        if not (paths := self._surrogate_paths()):
            return
        networks = result.sample(len(paths))
        for network, path in zip(networks, paths, strict=True):
            check_outputs([(path, UNASKED)], force=self.force)  # It may have appeared since.
            write(network, path, drop_isolated=True, force=True)
        first = networks[0].origin
        note(f"Wrote {counted(len(paths), 'network')} from {paths[0]} on, each {first.source}.")
        for sentence in first.notes:
            note(sentence)
        if not all(network.degrees.all() for network in networks):
            note("Some have isolated nodes, which CSV and TSV files do not show.")

    def _surrogate_paths(self) -> list[Path]:
        if self.surrogates is None:
            return []
        from edgesat.io.writer import output_format

        output_format(self.surrogates)
        count = whole_number("--surrogate-count", self.surrogate_count, least=1, most=10_000)
        path = self.surrogates
        ending = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
        stem, digits = path.name.removesuffix(ending), len(str(count))
        return [path.with_name(f"{stem}-{n:0{digits}}{ending}") for n in range(1, count + 1)]


def _require_suffix(flag: str, path: Path | None, suffixes: Sequence[str]) -> None:
    if path is not None and path.suffix.lower() not in suffixes:
        raise ParameterError(f"{flag} takes a name that ends in {', '.join(suffixes)}, got {path}")


def _table(result: FitResult | Comparison) -> pl.DataFrame:
    from edgesat.api.batch import Comparison
    from edgesat.api.hump import HumpResult
    from edgesat.report.batch import FITS, Row
    from edgesat.report.shape.table import HUMPS

    if isinstance(result, Comparison):
        return result.table()
    row = Row(name=result.findings.data.source, findings=result.findings)
    return (HUMPS if isinstance(result, HumpResult) else FITS).table([row])

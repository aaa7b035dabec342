"""The files that `edgesat fit` can write: checked before the work, and written after it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from edgesat.checks import whole_number
from edgesat.cli.options import check_outputs
from edgesat.errors import OutputError, ParameterError
from edgesat.io.output import whole_file, write_table
from edgesat.progress import note
from edgesat.text import counted

if TYPE_CHECKING:
    from edgesat.api.batch import Comparison
    from edgesat.api.fit import FitResult
    from edgesat.network import Data

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
_IMAGE_SUFFIXES = (".png", ".pdf", ".svg")
_MOST_SURROGATES = 10_000


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """Where each kind of file goes, if it is wanted. The fields are named after the options."""

    report: Path | None
    save: Path | None
    table: Path | None
    plot: Path | None
    core: Path | None
    surrogates: Path | None
    surrogate_count: int

    def check(self, files: Sequence[str]) -> None:
        """Refuse what could not be written, or would destroy something."""
        single = {"--plot": self.plot, "--core": self.core, "--surrogates": self.surrogates}
        for flag, path in single.items():
            if path is not None and len(files) > 1:
                raise ParameterError(f"{flag} applies to one file, but {len(files)} were given")
        paths = [self.report, self.save, self.table, self.plot, self.core]
        check_outputs([*paths, *self._surrogate_paths()], files)
        _require_suffix("--table", self.table, _TABLE_SUFFIXES)
        _require_suffix("--core", self.core, _TABLE_SUFFIXES)
        _require_suffix("--plot", self.plot, _IMAGE_SUFFIXES)
        # In `--report *.csv` the shell makes a data file the output.
        _spare_other_kinds("--report", self.report, (".html", ".htm"))
        _spare_other_kinds("--save", self.save, (".json",))
        _spare_other_tables("--table", self.table, ["file", "nodes", "edges"])
        _spare_other_tables("--core", self.core, ["name", "degree", "saturation"])

    def check_data(self, data: Data) -> None:
        """Refuse outputs that these data cannot give."""
        from edgesat.fitting.cautions import why_not_judged
        from edgesat.network import Network, Values

        if self.core is not None and not (isinstance(data, Network) and data.n_edges):
            raise ParameterError("--core needs a network's edges, and these data have none")
        if self.surrogates is None:
            return
        if isinstance(data, Values):
            raise ParameterError("--surrogates needs a network or its degrees, not values")
        if obstacle := why_not_judged(data.degrees[data.degrees > 0]):
            raise ParameterError(f"--surrogates needs a fitted model. {obstacle}")

    def write_comparison(self, comparison: Comparison) -> None:
        """Write the files for several inputs."""
        self._write_documents(comparison)
        if self.table is not None:
            write_table(comparison.table(), self.table)
            note(f"Wrote {self.table}.")

    def write_fit(self, result: FitResult) -> None:
        """Write the files for one input."""
        from edgesat.report.comparison import Row, comparison_table

        findings = result.findings
        self._write_documents(result)
        if self.table is not None:
            write_table(
                comparison_table([Row(name=findings.data.source, findings=findings)]), self.table
            )
            note(f"Wrote {self.table}.")
        if self.plot is not None:
            _save_plot(result, self.plot)
            note(f"Wrote {self.plot}.")
        if self.core is not None and findings.structure is not None:
            write_table(findings.structure.core_table(), self.core)
            note(f"Wrote {self.core}, with {counted(len(findings.structure.core), 'node')}.")
        if self.surrogates is not None:
            _save_surrogates(result, self._surrogate_paths())

    def _write_documents(self, result: FitResult | Comparison) -> None:
        for path, write in ((self.save, result.save), (self.report, result.report)):
            if path is not None:
                write(path)
                note(f"Wrote {path}.")

    def _surrogate_paths(self) -> list[Path]:
        if self.surrogates is None:
            return []
        from edgesat.io.writer import output_format

        output_format(self.surrogates)
        count = whole_number("--surrogate-count", self.surrogate_count, least=1)
        if count > _MOST_SURROGATES:
            raise ParameterError(f"--surrogate-count is at most {_MOST_SURROGATES:,}, got {count}")
        path = self.surrogates
        ending = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
        stem, digits = path.name.removesuffix(ending), len(str(count))
        return [path.with_name(f"{stem}-{n:0{digits}}{ending}") for n in range(1, count + 1)]


def _require_suffix(flag: str, path: Path | None, suffixes: Sequence[str]) -> None:
    if path is not None and path.suffix.lower() not in suffixes:
        raise ParameterError(f"{flag} takes a name that ends in {', '.join(suffixes)}, got {path}")


def _spare_other_kinds(flag: str, path: Path | None, suffixes: Sequence[str]) -> None:
    if path is not None and path.expanduser().exists() and path.suffix.lower() not in suffixes:
        raise OutputError(f"{flag} would replace {path}, which is not a {suffixes[0]} file")


def _spare_other_tables(flag: str, path: Path | None, headings: list[str]) -> None:
    if path is None or not (file := path.expanduser()).exists() or not file.stat().st_size:
        return
    import polars as pl

    try:
        if path.suffix.lower() == ".parquet":
            found = list(pl.read_parquet_schema(file))
        else:
            with file.open(encoding="utf-8-sig", errors="replace") as lines:
                found = re.findall(r"\w+", lines.read(100))
    except pl.exceptions.PolarsError:
        found = []
    if found[: len(headings)] != headings:
        raise OutputError(f"{flag} would replace {path}, which is not such a table")


def _save_plot(result: FitResult, path: Path) -> None:
    from edgesat.report.degree_plots import plot_distribution, plot_survival
    from edgesat.report.style import new_figure

    figure = new_figure(1, 2)
    plot_survival(result.findings, ax=figure.axes[0])
    plot_distribution(result.findings, ax=figure.axes[1])
    with whole_file(path) as draft:
        figure.savefig(draft, dpi=200)


def _save_surrogates(result: FitResult, paths: Sequence[Path]) -> None:
    from edgesat.io.writer import write

    name = result.findings.shown_model
    networks = result.sample(len(paths))
    for network, path in zip(networks, paths, strict=True):
        write(network, path, drop_isolated=True)
    note(f"Wrote {counted(len(paths), 'network')} of the {name} model, from {paths[0]} on.")
    for sentence in networks[0].origin.notes:
        note(sentence)
    if not all(network.degrees.all() for network in networks):
        note("Some have isolated nodes, which CSV and TSV files do not show.")

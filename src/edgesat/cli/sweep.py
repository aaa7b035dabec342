"""`edgesat sweep`: the phase diagram over p and m."""

import inspect
import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import edgesat as es
from edgesat.cli import options
from edgesat.cli.options import option
from edgesat.errors import ParameterError
from edgesat.io.output import PLOT, UNASKED, Kind, make_folder, table_kind, write_each, write_result
from edgesat.support.progress import note
from edgesat.support.text import counted

_TABLE = table_kind("table of a sweep", "p", "m", "exponent", "humpiness")
_MAP = Kind("map", lambda file: b"Matplotlib" in file.read_bytes() or PLOT.matches(file))
_OUTPUTS = ("sweep.json", "sweep.csv", "phase_diagram.png", "phase_diagram.pdf")


def sweep(
    output: Annotated[Path, option("--output -o", "DIR", "The folder for the table and maps.")],
    p: Annotated[
        str | None, option("--p", "LIST", "Such as 1/48,1/24,0.5. Nine from 1/96 to 1 by default.")
    ] = None,
    m: Annotated[str | None, option("--m", "LIST", "Such as 1-4,6,8. By default 1-10.")] = None,
    nodes: Annotated[int | None, option("--nodes -n", "N", "Nodes in a network (1000).")] = None,
    replicates: Annotated[
        int | None, option("--replicates", "N", "Networks for each p and m (1000).")
    ] = None,
    mark: Annotated[
        list[str] | None,
        option("--mark", "FIT.json", "Mark a saved fit, unless it is rejected. May be repeated."),
    ] = None,
    stored: Annotated[
        str | None, option("--from", "SWEEP.json", "Draw a stored sweep instead of running one.")
    ] = None,
    force: options.ForceOption = False,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    checkpoint: options.CheckpointOption = None,
) -> None:
    """Map the exponent and the hump over p and m.

    Writes sweep.csv, sweep.json and phase_diagram.png and .pdf. If it is interrupted, the same
    command resumes. For example: edgesat sweep --p 1/48,1/12,1/3,1 --m 1-5 -o maps
    """
    from edgesat.paper.phase_diagram import why_unmarked
    from edgesat.paper.sweep import same_sweep

    given: dict[str, Any] = {"n": nodes, "replicates": replicates, "rng": seed}
    given |= {"p": None if p is None else _items(p), "m": None if m is None else _whole_numbers(m)}
    settings = {name: value for name, value in given.items() if value is not None}
    if stored is not None and settings:
        raise ParameterError("--from takes no --p, --m, --nodes, --replicates or --seed")
    marks = mark or []
    fits = [es.load(name) for name in marks]
    loaded = None if stored is None else es.load_sweep(stored)
    folder = make_folder(output)
    record, table, *images = paths = [folder / name for name in _OUTPUTS]

    def check(wanted: dict[str, Any]) -> None:
        """The files of one sweep may be written again. No other file may be lost."""
        beside = (_TABLE, _MAP, _MAP) if record.exists() else (UNASKED,) * 3
        options.check_outputs(zip(paths, (same_sweep(wanted), *beside), strict=True), marks, force)

    # An unfinished run belongs to its folder: another one must not take its seed.
    with options.checkpoint_folder(checkpoint, "sweep", settings, str(folder.resolve())) as pieces:
        defaults = {key: inspect.signature(es.sweep).parameters[key].default for key in given}
        wanted = loaded.settings if loaded else defaults | settings
        if wanted["rng"] is None and pieces is not None and any(pieces.glob("*.json")):
            del wanted["rng"]  # Which seed it resumes with shows only afterwards.
        check(wanted)
        with options.open_runner(workers, scheduler) as runner:
            result = loaded or es.sweep(**settings, runner=runner, checkpoint=pieces)
        check(result.settings)
        figure = es.draw_phase_diagrams(result, fits=fits)
        write_each(
            partial(result.save, record, force=True),
            partial(write_result, table, result.table(), _TABLE, force=True),
            *(partial(write_result, image, figure, _MAP, force=True) for image in images),
        )
    for name, fit in zip(marks, fits, strict=True):
        if reason := why_unmarked(fit.findings, result):
            note(f"{name} is not marked: {reason}.")
    note(f"Saved {counted(len(result.cells), 'cell')} with seed {result.seed} in {output}.")


def _items(text: str) -> list[str]:
    return re.findall(r"[^,;\s]+", re.sub(r"\s*([/-])\s*", r"\1", text))


def _whole_numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for item in _items(text):
        ends = re.fullmatch(r"(\d{1,5})(?:[-–](\d{1,5}))?", item)
        if ends is None or int(ends[2] or ends[1]) < int(ends[1]):
            raise ParameterError(f"--m takes whole numbers and ranges such as 1-4,6,8, got {item}")
        numbers += range(int(ends[1]), int(ends[2] or ends[1]) + 1)
    return numbers

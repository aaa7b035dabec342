"""`edgesat sweep`: the phase diagram over p and m."""

import re
from pathlib import Path
from typing import Annotated, Any

from edgesat.cli.options import (
    CheckpointOption,
    SchedulerOption,
    SeedOption,
    WorkersOption,
    check_outputs,
    checkpoint_folder,
    open_runner,
    option,
)
from edgesat.errors import OutputError, ParameterError
from edgesat.progress import note
from edgesat.text import counted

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
    seed: SeedOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    checkpoint: CheckpointOption = None,
) -> None:
    """Map the exponent and the hump over p and m.

    Writes sweep.csv, sweep.json and phase_diagram.png and .pdf. If it is interrupted, the same
    command resumes. For example: edgesat sweep --p 1/48,1/12,1/3,1 --m 1-5 -o maps
    """
    from edgesat.api.fit import load
    from edgesat.io.output import SWEEP, whole_file, write_table
    from edgesat.paper.phase_diagram import draw_phase_diagrams, why_unmarked
    from edgesat.paper.sweep import load_sweep
    from edgesat.paper.sweep import sweep as run_sweep

    given = {
        "n": nodes,
        "p": None if p is None else _items(p),
        "m": None if m is None else _whole_numbers(m),
        "replicates": replicates,
        "rng": seed,
    }
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if stored is not None and settings:
        raise ParameterError("--from takes no --p, --m, --nodes, --replicates or --seed")
    marks = mark or []
    fits = [load(name) for name in marks]
    loaded = None if stored is None else load_sweep(stored)
    folder = output.expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder {output}: {error.strerror}") from error
    record, table, *images = (folder / name for name in _OUTPUTS)
    check_outputs([(path, SWEEP) for path in (record, table, *images)], marks, True)

    with checkpoint_folder(checkpoint, "sweep", settings) as pieces:
        with open_runner(workers, scheduler) as runner:
            result = loaded or run_sweep(
                **settings,
                workers=runner.workers,
                executor=runner.executor,
                progress=runner.progress,
                checkpoint=pieces,
            )
        result.save(record)
        write_table(result.table(), table)
        figure = draw_phase_diagrams(result, fits=fits)
        for image in images:
            with whole_file(image) as draft:
                figure.savefig(draft, dpi=200)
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

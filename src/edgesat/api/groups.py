"""`compare_groups`, and its result, which can plot, save and report itself."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

import msgspec
import polars as pl

from edgesat.answers import Answer
from edgesat.errors import ParameterError
from edgesat.groups.compare import compare_units
from edgesat.groups.length import Length
from edgesat.groups.results import Difference, Group, GroupFindings
from edgesat.groups.units import gather_units
from edgesat.io.options import Column, ReadOptions
from edgesat.io.output import REPORT, PathLike, json_kind, write_result
from edgesat.mechanisms.chosen import Names, as_names
from edgesat.report.groups import page as groups_page
from edgesat.report.groups import text as groups_text
from edgesat.report.style import axes_or_new
from edgesat.support.checks import whole_number
from edgesat.support.display import shown
from edgesat.support.keywords import spell
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed
from edgesat.support.text import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SAVED_COMPARISON = json_kind("comparison of groups", "p_value groups differences verdict seed")


@shown
@dataclass(frozen=True)
class GroupComparison:
    """What `compare_groups` found. `findings` holds all of it, as `to_dict` names it."""

    findings: GroupFindings

    @property
    def verdict(self) -> str:
        """A few plain sentences."""
        return self.findings.verdict

    headline = verdict

    @property
    def p_value(self) -> float:
        """Of the hypothesis that the groups do not differ at all."""
        return self.findings.p_value

    @property
    def differ(self) -> Answer:
        """Whether a difference was found; "unknown" where none could have been."""
        return self.findings.differ

    @property
    def groups(self) -> dict[str, Group]:
        """Each group's units, and the paper's model fitted to them together."""
        return self.findings.groups

    @property
    def differences(self) -> tuple[Difference, ...]:
        """One for each measure and pair of groups, the clearest first."""
        return self.findings.differences

    @property
    def methods(self) -> str:
        """A paragraph for a paper's methods."""
        return self.findings.methods

    def __str__(self) -> str:
        return self.summary()

    def summary(self) -> str:
        """The text that ``edgesat compare`` prints."""
        return groups_text.summarise_groups(self.findings)

    def table(self) -> pl.DataFrame:
        """The `differences`, a row each."""
        return groups_text.differences_table(self.findings)

    def unit_table(self) -> pl.DataFrame:
        """A row for each unit and measure, for plots and models of your own."""
        return groups_text.units_table(self.findings)

    def to_json(self) -> str:
        """Strict JSON, as ``edgesat compare --json`` prints it."""
        return msgspec.json.encode(self.findings).decode()

    def to_dict(self) -> dict[str, Any]:
        """The same as `to_json`, as dictionaries and lists."""
        return msgspec.json.decode(self.to_json(), type=dict[str, Any])

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the JSON. Without `force`, it replaces only another comparison's."""
        write_result(path, self.to_json() + "\n", SAVED_COMPARISON, force=force)

    def report(self, path: PathLike, *, force: bool = False) -> None:
        """Write the self-contained HTML report. Without `force`, it replaces only a report."""
        write_result(path, groups_page.render_groups(self.findings), REPORT, force=force)

    def figure(self) -> Figure:
        """The report's figure: the survival functions, p and the clearest differences."""
        return groups_page.draw_comparison(self.findings)

    def plot(self, ax: Axes | None = None, *, measure: str | None = None) -> Axes:
        """Draw the groups' survival functions in their bands, or else each unit's `measure`."""
        names = [each.name for each in self.findings.measures]
        if measure is not None and measure not in names:
            raise ParameterError(f"{measure!r} is not among the measures: {listed(names, most=12)}")
        ax = axes_or_new(ax)
        if measure is None:
            groups_page.plot_groups(self.findings, ax)
        else:
            groups_page.plot_measure(self.findings, names.index(measure), ax)
        return ax

    def _rows(self) -> Iterator[tuple[str, str]]:
        for name, group in self.groups.items():
            cells = zip(
                groups_text.GROUP_HEADINGS, groups_text.group_cells(name, group), strict=True
            )
            yield name, "; ".join(f"{key}: {cell}" for key, cell in list(cells)[1:] if cell != "–")
        for each in groups_text.leading(self.differences, 8, 3):
            _, _, difference, _, chance = groups_text.difference_cells(self.findings, each)
            yield each.label, f"{each.second} − {each.first}: {difference}; p-value {chance}"
        for caution in self.findings.cautions:
            yield "Caution", caution


def compare_groups(
    groups: object,
    *,
    group: Column | None = None,
    unit: Column | None = None,
    animal: Column | None = None,
    paired: bool | None = None,
    length: Length = None,
    attributes: Names = None,
    position: Names = None,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    **reading: Unpack[ReadOptions],
) -> GroupComparison:
    """Test whether groups of networks or sequences differ, and say in what.

    Parameters
    ----------
    groups
        A mapping from each group's name to its units: a folder, a list, or a mapping by name,
        of anything that `as_data` takes. Or a list of folders, or one long table.
    group, unit : str or int, optional
        For a long table, the columns that name each row's group and unit.
    animal : str or int, optional
        Which animal a unit belongs to: a column of the long table, or else a regular expression
        to find in each unit's name. By default it is that name.
    paired : bool, optional
        By default, an animal that appears in several groups is compared with itself. True also
        pairs lists by position. False takes like names for different animals.
    length : int or "whole", optional
        Cut sequences and timed edges to this many steps, and leave out shorter ones. By default
        networks are cut to the shortest, and acts are followed further.
    attributes, position : list of str, optional
        As for `fit`. Each unit's homophily, and the exponent of distance, are compared too.
    rng : int, SeedSequence or Generator, optional
        By default a seed is drawn. It is recorded in the result.
    workers, executor, progress
        As in `fit`. They never change the result.
    **reading
        As for `read`; they apply to every unit.

    Raises
    ------
    InputError
        For a unit that cannot be read, which it names; an empty group; or a missing column.

    Examples
    --------
    >>> from edgesat import grow
    >>> few = [grow(20, p=0.9, m=2, rng=seed) for seed in range(5)]
    >>> many = [grow(20, p=0.2, m=2, rng=seed) for seed in range(5)]
    >>> compare_groups({"few": few, "many": many}, rng=1).differ
    'yes'
    """
    seed = resolve_seed(rng)
    if length is not None and length != "whole":
        length = whole_number(f"unless it is whole, {spell('length').rstrip('=')}", length, least=2)
    with running(workers, executor, progress) as runner:
        units = gather_units(groups, group=group, unit=unit, animal=animal, reading=reading)
        found = compare_units(
            units,
            paired=paired,
            length=length,
            seed=seed,
            runner=runner,
            attributes=as_names(attributes),
            position=as_names(position),
        )
    return GroupComparison(
        replace(
            found,
            verdict=groups_text.write_verdict(found),
            cautions=tuple(groups_text.write_cautions(found)),
            methods=groups_text.write_methods(found),
        )
    )

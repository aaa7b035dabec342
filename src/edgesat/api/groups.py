"""`compare_groups`, and its result, which can plot, save and report itself."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from typing import Unpack

import polars as pl

from edgesat.api.document import Document
from edgesat.errors import ParameterError
from edgesat.groups.compare import compare_units
from edgesat.groups.length import Length
from edgesat.groups.results import GroupFindings
from edgesat.groups.units import gather_units
from edgesat.io.options import Column, ReadOptions
from edgesat.io.output import json_kind
from edgesat.mechanisms.chosen import Names, as_names
from edgesat.report.groups import page, tables, text
from edgesat.report.style import Axes, Figure, axes_or_new
from edgesat.support.checks import whole_number
from edgesat.support.keywords import spell
from edgesat.support.parallel import serial_blas
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed
from edgesat.support.text import listed


@dataclass(frozen=True, kw_only=True)
class GroupComparison(GroupFindings, Document):
    """What `compare_groups` found, under the keys of its JSON.

    `verdict` is a few plain sentences, and `methods` a paragraph for a paper. `p_value` is of the
    hypothesis that the groups do not differ at all; `differ` says whether a difference was found,
    or is "unknown" where none could have been. `differences` has the clearest first, and `groups`
    each group's units and its fit of the paper's model.
    """

    _saved_as = json_kind("comparison of groups", "p_value groups differences verdict seed")
    headline = property(lambda self: self.verdict)

    def summary(self) -> str:
        """The text that ``edgesat compare`` prints."""
        return tables.summarise_groups(self)

    __str__ = summary

    def table(self) -> pl.DataFrame:
        """The `differences`, a row each."""
        rows = [asdict(each) | {"at_equal": " ".join(each.at_equal)} for each in self.differences]
        return pl.DataFrame(rows, schema=tables.DIFFERENCE_COLUMNS)

    def unit_table(self) -> pl.DataFrame:
        """A row for each unit and measure, for plots and models of your own."""
        rows = [
            (name, unit.name, unit.animal, measure.kind, measure.name, value)
            for name, group in self.groups.items()
            for unit in group.units
            for measure, value in zip(self.measures, unit.values, strict=True)
        ]
        return pl.DataFrame(rows, schema=tables.UNIT_COLUMNS, orient="row")

    def figure(self) -> Figure:
        """The report's figure: the survival functions, p and the clearest differences."""
        return page.draw_comparison(self)

    def plot(self, ax: Axes | None = None, *, measure: str | None = None) -> Axes:
        """Draw the groups' survival functions in their bands, or else each unit's `measure`."""
        names = [each.name for each in self.measures]
        if measure is None:
            return page.plot_groups(self, axes_or_new(ax))
        if measure not in names:
            raise ParameterError(f"{measure!r} is not among the measures: {listed(names, most=12)}")
        return page.plot_measure(self, names.index(measure), axes_or_new(ax))

    def _content(self) -> GroupFindings:
        return GroupFindings(**vars(self))

    findings = property(_content, doc="The plain values alone.")

    def _page(self) -> str:
        return page.render_groups(self)

    def _rows(self) -> Iterator[tuple[str, str]]:
        for each in tables.leading(self.differences, 8, 3):
            _, _, difference, _, chance = tables.difference_cells(self, each)
            yield each.label, f"{each.second} − {each.first}: {difference}; p-value {chance}"
        yield from (("Caution", caution) for caution in self.cautions)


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
    born: str | None = None,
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
    attributes, position, born : optional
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
    named = {"attributes": as_names(attributes), "position": as_names(position), "born": born}
    with running(workers, executor, progress) as runner, serial_blas():
        units = gather_units(groups, group, unit, animal, reading)
        found = compare_units(units, paired, length, named, seed, runner)
    return GroupComparison(**vars(found) | text.in_words(found))

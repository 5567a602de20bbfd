"""What the heat map and the gap map count."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.catalog.labelling import Labelling
from engine.figures.brief import Brief, NothingToDrawError
from engine.labels.matrices import ClusterMembers
from engine.labels.model import GENERAL, NAMES

# The foci that say most about a set of records, for when none is named.
_TELLING = ("Diseases", "Drugs", GENERAL, NAMES)


class Grid(NamedTuple):
    down: str  # what the rows are
    across: str
    rows: list[str]
    columns: list[str]
    sizes: Array  # the records of each row
    counts: Array  # rows × columns
    left_out: int = 0  # rows that there was no room for


def heat_grid(brief: Brief, most_rows: int, most_columns: int) -> Grid:
    """Themes against the labels that most set them apart. One theme alone comes with what it holds."""
    labelling = brief.labelling
    focus = labelling.focus(brief.focus or _spare_focus(brief, labelling)).name
    labelling.prepare(brief.job, focus)
    chosen = [row for row, _ in brief.chosen_themes()]
    if len(chosen) == 1:
        chosen += [
            row
            for row in brief.catalog.children(chosen[0].id)
            if np.isin(labelling.members(row.id), brief.records).any()
        ]
    heat = labelling.heat_map(focus, chosen[:most_rows], most_columns, within=brief.numbers)
    if not heat.labels:
        raise NothingToDrawError(f"No label of {focus} stands out in these themes.")
    kind = "Groups of themes" if chosen[0].kind == "group" else "Themes"
    names, sizes = [row.name for row in heat.rows], np.array([row.size for row in heat.rows])
    return Grid(kind, focus, names, heat.labels, sizes, heat.documents, len(chosen) - len(names))


def gap_grid(brief: Brief, most_rows: int, most_columns: int) -> Grid:
    """The commonest labels of two foci, among the chosen records."""
    labelling = brief.labelling
    across = labelling.focus(brief.focus or _spare_focus(brief, labelling, brief.rows)).name
    down = labelling.focus(brief.rows or _spare_focus(brief, labelling, across)).name
    sides = []
    for focus, most in (down, most_rows), (across, most_columns):
        labelling.prepare(brief.job, focus)
        names = [label.label for label in labelling.labels(brief.records, focus, most, by_count=True)]
        if not names:
            raise NothingToDrawError(f"None of these records has a label of {focus}.")
        sides.append({name: labelling.records_with(focus, name, brief.records) for name in names})
    rows, columns = sides
    sets = ClusterMembers(list(rows.values()), brief.catalog.corpus.capacity)
    counts = np.column_stack([sets.count(holders) for holders in columns.values()])
    return Grid(down, across, list(rows), list(columns), sets.sizes, counts)


def _spare_focus(brief: Brief, labelling: Labelling, taken: str = "") -> str:
    """The first that these records have labels of."""
    labelling.prepare(brief.job)
    offered = [focus.name for focus in labelling.foci()]
    ordered = [*(name for name in _TELLING if name in offered), *offered]
    taken = taken and labelling.focus(taken).name
    usable = (
        name for name in ordered if name != taken and labelling.labels(brief.records, name, 1, by_count=True)
    )
    return next(usable, GENERAL)

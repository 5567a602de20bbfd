"""The Levels pane's rows."""

from typing import NamedTuple

from engine.levels.model import KMEANS, OVERVIEW, THEMES
from engine.services.view import MINE
from thematic_tui.colours import styled
from thematic_tui.explorer.shelf import FOUND, SELECTIONS, Shelf
from thematic_tui.keys import key_for, with_keys
from thematic_tui.widgets.rows import Column, Rows

_TITLES = {
    OVERVIEW: "Overview",
    THEMES: "1 Themes",
    KMEANS: "k-means",
    MINE: "My themes",
    SELECTIONS: "Selections",
    FOUND: "Found themes",
}
_MEANINGS = {
    OVERVIEW: "Broad groups, each of which opens to its themes",
    THEMES: "Every theme, most important first",
    KMEANS: "Clusters by k-means, for comparison. {explorer.builds} sets how many",
    MINE: "The themes that you grew, steered or merged",
    SELECTIONS: "All records, those in no theme, your includes and your searches",
    FOUND: "What your last search of the themes found",
}


class LevelRow(NamedTuple):
    name: str  # a level's, or the id of an analysed selection
    title: str
    size: int | None
    meaning: str
    analysed: bool = False


def level_rows(shelf: Shelf) -> Rows[LevelRow]:
    catalog = shelf.catalog
    built = {level.name: level for level in catalog.levels()} if shelf.has_themes else {}
    rows = []
    for name, level in built.items():
        if name in _TITLES:
            rows.append(_named(name, level.clusters))
        else:
            dice = f"{level.threshold or 0:#.2g}"
            meaning = f"Themes joined at Dice {dice}; the largest cluster has {level.largest:,} themes"
            rows.append(LevelRow(name, f"{name} Dice {dice}", level.clusters, meaning))
    if built and KMEANS not in built:
        rows.append(_named(KMEANS, None))
    rows += [_named(MINE, catalog.view.edits.count_of_mine), _named(SELECTIONS, None)]
    if shelf.found_title:
        rows.append(_named(FOUND, len(shelf.found)))
    for analysed in () if catalog.id else catalog.selections():
        meaning = f"{analysed.name}, analysed as a collection of its own. {key_for('table.choose')} opens it"
        rows.append(LevelRow(analysed.id, f"{analysed.id} {analysed.name}", None, meaning, analysed=True))
    return Rows(
        [
            Column(""),
            Column("", max(len(f"{row.size or 0:,}") for row in rows), right=True),
            Column("", share=4, needs=60),
        ],
        rows,
        lambda row: [row.title, "" if row.size is None else f"{row.size:,}", styled(row.meaning, "quiet")],
    )


def _named(name: str, size: int | None) -> LevelRow:
    return LevelRow(name, _TITLES[name], size, with_keys(_MEANINGS[name]))

"""The Levels pane."""

from typing import NamedTuple

from engine.catalog.naming import MINE
from engine.levels.model import KMEANS, OVERVIEW, THEMES
from thematic_tui.colours import styled
from thematic_tui.explorer.messages import AnalysisChosen, LevelPointed, Message, Send
from thematic_tui.explorer.panes.base import ListPane
from thematic_tui.explorer.shelf import FOUND, SELECTIONS, Shelf
from thematic_tui.explorer.state import State
from thematic_tui.keys import key_for, with_keys
from thematic_tui.widgets.rows import ListColumn, ListRows

TITLES = {
    OVERVIEW: "Overview",
    THEMES: "1 Themes",
    "2": "2 Narrowest",
    "3": "3 Narrow",
    "4": "4 Medium",
    "5": "5 Broad",
    "6": "6 Broadest",
    KMEANS: "k-means",
    MINE: "My themes",
    SELECTIONS: "Selections",
    FOUND: "Found themes",
}
_MEANINGS = {
    OVERVIEW: "Broad groups, each of which opens to its themes",
    THEMES: "Every theme and sub-theme, most important first",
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


class LevelsPane(ListPane):
    def __init__(self, send: Send) -> None:
        super().__init__("levels", send, markable=False)
        self.title = "1 Levels"

    def follow(self, state: State, before: State | None) -> None:
        if before is None or state.shelf is not before.shelf:
            self.show(_table(level_rows(state.shelf)), keep=True, at=self.position)
        names = [row.name for row in self.rows.values]
        if state.place.level not in names:
            self.point_at(0 if state.shelf.has_themes else names.index(SELECTIONS))
        elif before is None or state.place.level != before.place.level:
            self.point_at(names.index(state.place.level))

    def pointed(self) -> Message:
        return LevelPointed(self.current.name if self.current and not self.current.analysed else None)

    def chosen(self) -> Message:
        return AnalysisChosen(self.current.name) if self.current.analysed else super().chosen()


def level_rows(shelf: Shelf) -> list[LevelRow]:
    catalog = shelf.catalog
    built = shelf.levels if shelf.has_themes else {}
    rows = []
    for name, level in built.items():
        if name in _MEANINGS:
            rows.append(_named(name, level.clusters))
        else:
            tops = catalog.require_built().parents[: built[THEMES].clusters].count(None)
            meaning = (
                f"Clusters of {tops / level.clusters:.1f} themes on average, "
                f"{level.largest:,} at most · joined at Dice {level.threshold or 0:#.2g}"
            )
            rows.append(LevelRow(name, TITLES[name], level.clusters, meaning))
    if built and KMEANS not in built:
        rows.append(_named(KMEANS, None))
    rows += [_named(MINE, len(catalog.edits.mine)), _named(SELECTIONS, None)]
    if shelf.found_title:
        rows.append(_named(FOUND, len(shelf.found)))
    for analysed in () if catalog.id else catalog.selections():
        meaning = f"{analysed.name}, analysed as a collection of its own. {key_for('table.choose')} opens it"
        rows.append(LevelRow(analysed.id, f"{analysed.id} {analysed.name}", None, meaning, analysed=True))
    return rows


def _named(name: str, size: int | None) -> LevelRow:
    return LevelRow(name, TITLES[name], size, with_keys(_MEANINGS[name]))


def _table(rows: list[LevelRow]) -> ListRows[LevelRow]:
    digits = max(len(f"{row.size or 0:,}") for row in rows)
    return ListRows(
        [ListColumn(""), ListColumn("", digits, right=True), ListColumn("", share=4, needs=60)],
        rows,
        lambda row: [row.title, "" if row.size is None else f"{row.size:,}", styled(row.meaning, "quiet")],
    )

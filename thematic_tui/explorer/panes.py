"""Links the panes: the level fills the themes, and the theme fills the terms and the documents."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.errors import ThematicError
from engine.labels.model import GENERAL
from engine.levels.model import THEMES
from engine.services.edits import keep_members
from engine.themes.model import Theme
from thematic_tui.explorer import status
from thematic_tui.explorer.document_rows import DocumentRows
from thematic_tui.explorer.header import Header
from thematic_tui.explorer.layout import Layout
from thematic_tui.explorer.level_rows import LevelRow, level_rows
from thematic_tui.explorer.row_labels import RowLabels
from thematic_tui.explorer.shelf import SELECTIONS, Shelf, selection
from thematic_tui.explorer.term_rows import Entry, difference_rows, label_rows, term_rows, waiting_rows
from thematic_tui.explorer.theme_rows import Node, ThemeRows
from thematic_tui.keys import with_keys
from thematic_tui.widgets.table import Table

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.catalog import Catalog

TERMS, RAW, LABELS, DIFFERENCES = "Terms", "Raw terms", "labels", "Differences"


class Place(NamedTuple):
    level: str
    theme_id: str = ""
    parent_id: str = ""
    record: int | None = None
    pane: str = "themes"


class Step(NamedTuple):
    """What the last steering step brought to a theme."""

    theme_id: str = ""
    documents: frozenset[int] = frozenset()
    terms: frozenset[str] = frozenset()


class Panes(Layout):
    def __init__(self, project: Project, catalog: Catalog | None = None) -> None:
        super().__init__()
        self.project, self.catalog = project, catalog or project.catalog
        self.shelf = Shelf(project, self.catalog)
        self.header = Header(self.choose_focus)
        self.levels = Table("1 Levels", on_move=self._level_moved, on_choose=self.open_level, id="levels")
        self.themes = Table(on_move=self._theme_moved, on_choose=self._open_theme, markable=True, id="themes")
        self.terms = Table(on_choose=self.open_entry, markable=True, id="terms")
        self.documents = Table(on_move=self.record_moved, on_choose=self.read, markable=True, id="documents")
        self.labels = RowLabels(self)
        self.level = ""
        self.focus_name = GENERAL
        self.term_view = TERMS
        self.step = Step()
        self.history: list[Place] = []  # where Esc goes back to
        self.tree_rows: ThemeRows
        self.record_rows = DocumentRows(project, selection("", np.zeros(0, np.int32)))
        self.shown: Theme | None = None  # the theme that the lower panes describe
        self.opened: set[str] = set()  # the ids of the clusters that show their themes
        self._last_in: dict[str, Place] = {}

    @property
    def theme(self) -> Theme:
        if self.shown is None:
            raise ThematicError("There is no theme under the cursor.")
        return self.shown

    @property
    def record(self) -> int:
        if self.documents.current is None:
            raise ThematicError("There is no record under the cursor.")
        return int(self.documents.current)

    @property
    def place(self) -> Place:
        node: Node | None = self.themes.current
        parent = self.tree_rows.values[node.parent].row.id if node and node.parent is not None else ""
        record = None if self.documents.current is None else self.record
        return Place(self.level, node.row.id if node else "", parent, record, self.pane.id or "themes")

    def chosen_records(self) -> Theme:
        """What a command on "these records" takes: the marked ones, or else the members that are listed."""
        rows = self.record_rows
        theme = rows.theme if self.wide_documents else self.theme
        if self.documents.marks:
            chosen = selection("Marked records", np.array(self.documents.picked, np.int32))
        elif self.themes.marks:
            parts = [self.shelf.theme(node.row.id) for node in self.themes.picked]
            members = np.concatenate([part.members for part in parts])
            first = np.sort(np.unique(members, return_index=True)[1])
            chosen = selection(" + ".join(part.name for part in parts), members[first])
        elif text := self.documents.filter.strip():
            kept = np.zeros(len(theme.members), bool)
            kept[rows.members_among(rows.matching(text))] = True
            chosen = replace(keep_members(theme, kept), id="", name=f"{theme.name} /{text}")
        else:
            chosen = theme if self.shelf.is_stored(theme.id) else replace(theme, id="")
        if not len(chosen.members):
            raise ThematicError("No records are listed.")
        return chosen

    def go_to(self, place: Place, *, keep: bool = False) -> None:
        """Read everything anew, and put the cursors there. With `keep`, filters and scrolling stay."""
        rows = level_rows(self.shelf)
        names = [row.name for row in rows.values]
        level = place.level if place.level in names else names[0] if self.shelf.has_themes else SELECTIONS
        self.levels.show(rows, at=names.index(level))
        self._list(place._replace(level=level), keep=keep)
        self.header.foci = [focus.name for focus in self.project.labelling.foci()]
        self.header.chosen = self.focus_name
        self.header.show(status.heading(self.project, self.catalog))

    def reload(self) -> None:
        self.labels.forget()
        self.go_to(self.place, keep=True)

    def jump(self, level: str, theme_id: str = "", pane: Table | None = None) -> None:
        """Go somewhere that Esc comes back from."""
        self.history.append(self.place)
        self.labels.forget()
        self.go_to(Place(level, theme_id))
        self.action_pane(self.lists.index(pane or self.themes) + 1)

    def jump_to_theme(self, theme_id: str) -> None:
        here = self.tree_rows.find(theme_id) is not None
        self.jump(self.level if here else "mine" if theme_id.startswith("M") else THEMES, theme_id)

    def jump_to_selection(self, theme: Theme) -> None:
        self.jump(SELECTIONS, self.shelf.add(theme), self.documents)

    def choose_focus(self, name: str) -> None:
        self.focus_name = self.header.chosen = name
        self.term_view = TERMS if name == GENERAL else LABELS
        self.header.redraw()
        self.relabel()

    def relabel(self) -> None:
        self.tree_rows.lay_out(self.focus_name, self.labels.reviewed)
        self.themes.reload()
        self.show_terms()
        self.record_moved(self.documents.current)

    def show_terms(self, *, keep: bool = False) -> None:
        theme, view = self.shown, self.term_view
        if theme is None:
            rows = waiting_rows("")
        elif view == DIFFERENCES:
            node: Node = self.themes.current
            cluster = node.row if node.parent is None else self.tree_rows.values[node.parent].row
            rows = difference_rows([self.shelf.theme(row.id) for row in self.shelf.children(cluster)])
        elif view == LABELS:
            labels = self.labels.of(theme)
            rows = waiting_rows("Labelling…") if labels is None else label_rows(labels, self.focus_name)
        elif (described := self.labels.described(theme)) is None:
            rows = waiting_rows("Describing these records…")
        else:
            came = self.step.terms if self.step.theme_id == theme.id else ()
            rows = term_rows(described, raw=view == RAW, came=came)
        self.terms.title = f"3 {self.focus_name} labels" if view == LABELS else f"3 {view}"
        self.terms.note = with_keys(status.TERM_NOTES[view])
        if not keep:
            self.terms.marks.clear()
        self.terms.show(rows, keep=keep)

    def show_documents(
        self, rows: DocumentRows, title: str, record: int | None = None, keep: bool = False
    ) -> None:
        self.record_rows, self.documents.title = rows, title
        self.documents.note = status.membership(rows.theme)
        at = rows.position_of(record)
        rows.wanted = record if at is None else None
        self.documents.show(rows, keep=keep, at=at)
        if self.wide_documents != (wide := type(rows) is not DocumentRows):
            self.wide_documents = wide
            self.go_to_pane(self.pane)
        if self.pane is not self.themes or keep:
            self.record_moved(self.documents.current)

    def show_members(self, record: int | None = None, *, keep: bool = False) -> None:
        theme = self.shown or selection("", np.zeros(0, np.int32))
        came = self.step.documents if self.step.theme_id == theme.id else ()
        self.show_documents(
            DocumentRows(self.project, theme, came),
            "4 Documents" + " · closest first" * (theme.kind == "grown"),
            record,
            keep,
        )

    def pane_changed(self) -> None:
        level: LevelRow | None = self.levels.current
        if self.pane is self.levels and level:
            self.set_status(level.meaning)
        else:
            node: Node | None = self.themes.current
            self.set_status(status.describe(node.row, self.shown) if node and self.shown else "")
        if self.pane in (self.documents, self.reader):
            self.record_moved(self.documents.current)

    def open_level(self, row: LevelRow) -> None:
        raise NotImplementedError

    def open_entry(self, entry: Entry) -> None:
        raise NotImplementedError

    def read(self, number: int) -> None:
        raise NotImplementedError

    def record_moved(self, number: int | None) -> None:
        raise NotImplementedError

    def action_right(self) -> None:
        node: Node | None = self.themes.current
        if self.pane is self.themes and node and self.tree_rows.opens(node):
            self.opened.add(node.row.id)
            self.themes.rearrange()

    def action_left(self) -> None:
        node: Node | None = self.themes.current
        if self.pane is self.themes and node:
            at = self.themes.position if node.parent is None else node.parent
            self.opened.discard(self.tree_rows.values[at or 0].row.id)
            self.themes.rearrange(at)

    def _list(self, place: Place, *, keep: bool) -> None:
        if self.level and place.level != self.level:
            self._last_in[self.level] = self.place
            self.themes.marks.clear()
        self.level = place.level
        self.tree_rows = rows = ThemeRows(self.shelf, place.level, self.opened, self.labels)
        rows.lay_out(self.focus_name, self.labels.reviewed)
        self.themes.title = status.level_title(self.shelf, self.levels.current)
        self.themes.show(rows, keep=keep, at=rows.find(place.theme_id, place.parent_id))
        self._describe(place.record, keep=keep)

    def _describe(self, record: int | None = None, *, keep: bool = False) -> None:
        node: Node | None = self.themes.current
        earlier, self.shown = self.shown, self.shelf.theme(node.row.id) if node else None
        now = self.shown
        self.themes.note = status.theme_note(self.tree_rows, node)
        if not (keep and earlier and now and (earlier.id == now.id or earlier.name == now.name)):
            self.documents.marks.clear()
            self.show_terms()
            self.show_members(record)
        elif earlier.terms == now.terms and np.array_equal(earlier.members, now.members):
            self.show_terms(keep=True)
            self.documents.reload()
        else:
            self.show_terms(keep=True)
            has_gone = record in earlier.members and record not in now.members
            self.show_members(None if has_gone else record, keep=True)
        self.pane_changed()

    def _level_moved(self, row: LevelRow | None) -> None:
        if row and not row.analysed and row.name != self.level:
            self._list(self._last_in.get(row.name, Place(row.name)), keep=False)
        self.pane_changed()

    def _theme_moved(self, node: Node | None) -> None:
        if node is None or self.shown is None or node.row.id != self.shown.id:
            self.app.when_released(self._describe)
        else:
            self.themes.note = status.theme_note(self.tree_rows, node)

    def _open_theme(self, node: Node) -> None:
        if not self.tree_rows.opens(node):
            self.go_to_pane(self.documents)
        elif node.row.id in self.opened:
            self.action_left()
        else:
            self.action_right()

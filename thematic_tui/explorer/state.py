"""Where the person is in the explorer, as one immutable value."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from engine.catalog.naming import MINE
from engine.errors import ThematicError
from engine.labels.model import GENERAL, Passage
from engine.levels.model import THEMES
from engine.project import Project
from engine.themes.model import Theme, keep_members
from thematic_tui.explorer.entries import TermEntry
from thematic_tui.explorer.shelf import SELECTIONS, Shelf, is_stored, selection

if TYPE_CHECKING:
    from engine.themes.growing.recipe import Changes

LISTS = ("levels", "themes", "terms", "documents")  # the panes besides the "reader"
TERMS, RAW, LABELS, DIFFERENCES = "Terms", "Raw terms", "labels", "Differences"  # views of the Terms pane


class Place(NamedTuple):
    level: str = ""
    path: tuple[str, ...] = ()  # the ids of the row under the cursor and, before it, of those that hold it
    record: int | None = None
    pane: str = "themes"


class Step(NamedTuple):
    """A steering step that has been taken."""

    title: str
    from_id: str
    theme_id: str  # a copy, where the step began from a theme of the build
    changes: Changes


class Behind(NamedTuple):
    """The members that have a label or a term, which the Documents pane lists with their passages."""

    name: str
    theme: Theme
    passages: Callable[[int], Sequence[Passage]]


@dataclass(frozen=True, eq=False)
class State:
    shelf: Shelf
    place: Place = field(default_factory=Place)
    history: tuple[Place, ...] = ()  # where Esc goes back to
    last_in: Mapping[str, Place] = field(default_factory=dict)  # by level
    opened: frozenset[str] = frozenset()  # the ids of the rows that show what they hold
    focus: str = GENERAL
    term_view: str = TERMS
    reading: bool = False
    zoomed: bool = False
    mapped: bool = False  # the map is wanted in place of the list of all themes
    lower_pane: str = "documents"  # the one that a small terminal shows
    entry: TermEntry | None = None  # under the cursor of the Terms pane
    marked_themes: tuple[str, ...] = ()
    marked_entries: tuple[TermEntry, ...] = ()
    marked_records: tuple[int, ...] = ()
    record_filter: str = ""
    behind: Behind | None = None
    described: Theme | None = None  # the selection under the cursor, once its terms are worked out
    matching: frozenset[str] = frozenset()  # the foci that the records are being matched against
    step: Step | None = None
    newest: Place = field(default_factory=lambda: Place(MINE))  # what the last seed gave
    last_search: str = ""
    last_theme_search: str = ""

    @property
    def project(self) -> Project:
        return self.shelf.project

    @property
    def shows_map(self) -> bool:
        """It then stands for the pane "themes". After a new build, it must be asked for again."""
        if not self.mapped or self.place.level != THEMES:
            return False
        from engine.catalog.places import is_laid_out

        return is_laid_out(self.shelf.catalog)

    @property
    def theme_id(self) -> str:
        return self.place.path[-1] if self.place.path else ""

    @property
    def shown(self) -> Theme | None:
        """The theme that the lower panes describe."""
        return self.shelf.theme(self.theme_id) if self.shelf.has(self.theme_id) else None

    @property
    def theme(self) -> Theme:
        """The theme under the cursor, with its terms if they are known."""
        if (shown := self.shown) is None:
            raise ThematicError("There is no theme under the cursor.")
        return self.described if self.described and self.described.members is shown.members else shown

    @property
    def record(self) -> int:
        if self.place.record is None:
            raise ThematicError("There is no record under the cursor.")
        return self.place.record

    @property
    def entries(self) -> tuple[TermEntry, ...]:
        """The terms or labels that a key acts on: none unless their pane has the keys."""
        if self.place.pane != "terms" or self.entry is None:
            return ()
        return self.marked_entries or (self.entry,)

    @property
    def changes(self) -> Changes | None:
        """What the last steering step did, if it was to this theme."""
        return self.step.changes if self.step and self.step.theme_id == self.theme_id else None

    def follows(self, before: State) -> bool:
        """Whether the cursor is on the same theme, or on the copy of it that steering has just made."""
        steered = self.step is not before.step and self.changes is not None
        return before.theme_id == self.theme_id or bool(
            steered and self.step and self.step.from_id == before.theme_id
        )

    def chosen_records(self) -> Theme:
        """What a command on "these records" takes: the marked ones, or else the members that are listed."""
        theme = self.behind.theme if self.behind else self.theme
        if self.marked_records:
            chosen = selection("Marked records", np.array(self.marked_records, np.int32))
        elif parts := [self.shelf.theme(each) for each in self.marked_themes if self.shelf.has(each)]:
            members = np.concatenate([part.members for part in parts])
            first = np.sort(np.unique(members, return_index=True)[1])
            chosen = selection(" + ".join(part.name for part in parts), members[first])
        elif text := self.record_filter.strip():
            kept = keep_members(theme, self.shelf.having_words(theme.members, text))
            chosen = replace(kept, id="", name=f"{theme.name} /{text}")
        else:
            chosen = theme if is_stored(theme.id) else replace(theme, id="")
        if not len(chosen.members):
            raise ThematicError("No records are listed.")
        return chosen

    def but(self, **changes: Any) -> State:
        return replace(self, **changes)

    def refreshed(self) -> State:
        """Over the project as it is now."""
        state = self.but(shelf=self.shelf.now())
        has_focus = any(focus.name == self.focus for focus in state.shelf.labelling.all_foci())
        return state if has_focus else state.under_focus(GENERAL)

    def at(self, place: Place) -> State:
        """With the cursors there. Marks stay only where their list does."""
        state = self.but(place=place).in_pane(place.pane)
        if place.level != self.place.level:
            state = state.but(last_in={**self.last_in, self.place.level: self.place}, marked_themes=())
        if state.theme_id != self.theme_id:
            state = state.but(marked_entries=(), marked_records=(), behind=None)
        return state

    def in_pane(self, pane: str) -> State:
        return self.but(
            place=self.place._replace(pane=pane),
            reading=pane == "reader" or (self.reading and pane == "documents"),
            lower_pane=pane if pane in ("terms", "documents") else self.lower_pane,
        )

    def jumped(self, place: Place) -> State:
        """Somewhere that Esc comes back from."""
        return self.but(history=(*self.history, self.place), reading=False).at(place)

    def in_selection(self, theme: Theme) -> State:
        shelf = self.shelf.listing([theme])
        return self.but(shelf=shelf).jumped(
            Place(SELECTIONS, (shelf.under[SELECTIONS][-1],), pane="documents")
        )

    def under_focus(self, name: str) -> State:
        """Matching that failed or was cancelled is then tried again."""
        view = TERMS if name == GENERAL else LABELS
        return self.but(focus=name, term_view=view, marked_entries=(), matching=self.matching - {name})

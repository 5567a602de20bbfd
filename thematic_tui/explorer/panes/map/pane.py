"""The map's pane: its cursor, its zoom and its colouring."""

from collections.abc import Callable
from functools import partial

import numpy as np
from rich.text import Text
from textual import events

from engine.arrays import Numbers
from engine.catalog.places import places_of
from engine.figures import shading
from engine.figures.atlas import NO_GROUP, Atlas, atlas_of
from engine.index.current import records_with
from engine.jobs import Job
from thematic_tui.colours import style, styled
from thematic_tui.explorer.messages import LabelsWanted, RowChosen, Send, ThemePointed
from thematic_tui.explorer.panes.map.view import MapView, Scope
from thematic_tui.explorer.shelf import Shelf
from thematic_tui.explorer.state import State
from thematic_tui.keys import bindings, with_keys
from thematic_tui.screens.base import BaseScreen
from thematic_tui.text import counted
from thematic_tui.widgets.canvas import Line, Pane, segments

Colouring = Callable[[Shelf, Atlas], shading.Shading]


class MapPane(Pane):
    BINDINGS = bindings("map")

    def __init__(self, send: Send) -> None:
        super().__init__("2 Map", id="map")
        self._send, self._zooms = send, [Scope()]
        self._colouring: Colouring | None = None
        self._shading: shading.Shading | None = None
        self._shelf: Shelf | None = None
        self._focus = ""
        self._drawn: tuple[object, MapView] | None = None

    def present(self, state: State) -> None:
        """The layout must have been made already, or this would wait for it."""
        self._state, before = state, self._shelf
        is_new_focus, self._focus = state.focus != self._focus or state.shelf is not before, state.focus
        self._shelf = state.shelf
        if is_new_focus and not state.shelf.labelling.is_ready(state.focus):
            self._send(LabelsWanted())
        if before is None or state.shelf.snapshot is not before.snapshot:
            if before is None or state.shelf.catalog is not before.catalog:
                self._load(is_new_build=before is None or state.shelf.catalog.number != before.catalog.number)
            self._recolour(self._colouring, quiet=True)
        if self._atlas.rows and state.theme_id not in self._places:
            self._find_cursor()
        self.redraw()

    def step_back(self) -> bool:
        """Zoom out, or else drop the marks. False when there was neither."""
        if len(self._zooms) > 1:
            self._zoom_to(self._zooms[:-1])
            if self._state.theme_id not in self._places:
                self._point_above()
        elif self._state.marked_themes:
            self._send(ThemePointed(self._state.place.path, ()))
        else:
            return False
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._cursor is not None

    def action_move(self, way: str) -> None:
        right, down = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}[way]
        if self._cursor is not None:
            self._point(self._view(*self._room).plot.toward(self._cursor, right, down))

    def action_turn(self, way: str) -> None:
        if self._cursor is not None:
            self._point((self._cursor + (1 if way == "next" else -1)) % len(self._themes))

    def action_open(self) -> None:
        if inner := self._inner():
            self._zoom_to([*self._zooms, inner])
        else:
            self._send(RowChosen("map"))

    def action_mark(self) -> None:
        theme_id, marked = self._state.theme_id, self._state.marked_themes
        others = tuple(each for each in marked if each != theme_id)
        self._send(ThemePointed((theme_id,), others if theme_id in marked else (*marked, theme_id)))

    def action_colour(self) -> None:
        screen, state = self.screen, self._state
        assert isinstance(screen, BaseScreen)
        options: list[tuple[str, Callable[[], object]]] = [("Groups", partial(self._recolour, None))]

        def offer(title: str, colouring: Colouring) -> None:
            options.append((title, partial(self._recolour, colouring)))

        def typed(label: str) -> None:
            self._recolour(partial(_by_label, label, None))

        if state.shelf.catalog.timeline.periods:
            offer("Growth", lambda _, atlas: shading.by_growth(atlas.rows))
        offer("Screening progress", _by_screening)
        if (entry := state.entry) and entry.label:
            offer(
                f"The share of records with {entry.text}", partial(_by_label, entry.label.label, state.focus)
            )
        elif entry and entry.terms:
            offer(f"The share of records with {entry.text}", partial(_by_term, entry.terms[0], entry.text))
        options.append(
            (
                "The share of a label that you type…",
                partial(
                    screen.ask_for_text,
                    "Colour by which label?",
                    typed,
                    hint="A drug, a disease, a journal or any term",
                ),
            )
        )
        screen.choose("Colour the map by", options, lambda chosen: chosen())

    def on_click(self, event: events.Click) -> None:
        if self._themes and 0 < event.y <= self._room[1]:
            with self.app.reporting():
                self._point(self._view(*self._room).plot.at(event.x - 1, event.y - 1))
                if event.chain == 2:
                    self.action_open()

    def body(self, width: int, height: int) -> list[Line]:
        console = self.app.console
        if not self._themes or height < 2:
            return [segments(styled(" No themes here.", "quiet"), width, console)]
        view, cursor = self._view(width, height - 1), self._cursor
        home = NO_GROUP if cursor is None else self._atlas.homes[self._themes[cursor]]
        lit = home if self.app.no_color and not self._shading and len(self._zooms) == 1 else None
        lines = view.lines(
            cursor, style("cursor" if self.active else "marked"), self._state.marked_themes, lit
        )
        key = Text.assemble(" ", view.looks.key)
        if not self._shading and cursor is not None and home != NO_GROUP:
            colour = view.looks.marks[self._themes[cursor]][1]
            key += Text.assemble(styled("   Group: ", "quiet"), styled(self._atlas.groups[home].name, colour))
        return [*lines, segments(key, width, console)]

    def notes(self) -> tuple[str, str]:
        if not self._themes or not self._drawn:
            return "", ""
        inner, shown = self._inner(), len(self._drawn[1].plot.cells)
        hints = ["{map.open}: documents"]
        if inner:
            hints = ["{map.open} " + ("shows sub-themes" if inner.theme else "zooms in")]
        hints.append("{map.colour} recolours")
        hints.append("{screen.back} zooms out" if len(self._zooms) > 1 else "{explorer.map}: the list")
        total = len(self._themes) if len(self._zooms) > 1 else len(self._atlas.rows)
        count = counted(total, "theme") if shown == total else f"{shown:,} of {total:,} themes"
        return with_keys(" · ".join(hints)), count

    @property
    def _cursor(self) -> int | None:
        return self._places.get(self._state.theme_id)

    @property
    def _room(self) -> tuple[int, int]:
        """Inside the frame and above the key. A key may come before the pane has been given a size."""
        width, height = self.size if self.size.area else self.app.size
        return max(width - 2, 1), max(height - 3, 1)

    def _view(self, width: int, height: int) -> MapView:
        if not self._drawn or self._drawn[0] != (width, height):
            self._drawn = (width, height), MapView(self._atlas, self._themes, self._shading, width, height)
        return self._drawn[1]

    def _load(self, *, is_new_build: bool) -> None:
        self._atlas, self._shading = atlas_of(self._state.shelf.catalog), None
        self._rows = {row.id: at for at, row in enumerate(self._atlas.rows)}
        kept = [scope for scope in self._zooms[1:] if not is_new_build and scope.themes(self._atlas)]
        self._zoom_to([Scope(), *kept])

    def _zoom_to(self, zooms: list[Scope]) -> None:
        self._zooms, self._themes = zooms, zooms[-1].themes(self._atlas)
        if shades := self._shading:
            self._themes.sort(key=lambda at: not shades.stands_out(at))  # so that they have room
        self._places = {self._atlas.rows[at].id: place for place, at in enumerate(self._themes)}
        names = [self._title_of(scope) for scope in self._zooms[1:]][-2:]
        self._drawn = None
        self.retitle(" › ".join(["2 Map", *names]) + (f" · {self._shading.title}" if self._shading else ""))

    def _title_of(self, scope: Scope) -> str:
        row = (
            self._atlas.rows[self._rows[scope.theme]] if scope.theme else self._atlas.groups[scope.group or 0]
        )
        return row.name

    def _inner(self) -> Scope | None:
        """What there is to zoom into under the cursor."""
        if self._cursor is None:
            return None
        at, scope = self._themes[self._cursor], self._zooms[-1]
        row, home = self._atlas.rows[at], self._atlas.homes[at]
        if scope == Scope() and home != NO_GROUP and len(self._atlas.groups) > 1:
            return Scope(home)
        has_parts = any(child in self._rows for child in row.children)
        return Scope(theme=row.id) if has_parts and row.id != scope.theme else None

    def _find_cursor(self) -> None:
        """The state names a theme that is out of sight, or one that is not on the map."""
        if (at := self._rows.get(self._state.theme_id)) is None:
            place = places_of(self._state.shelf.catalog).of(self._state.theme_id)  # a hidden one has one
            self._point(int(np.hypot(*(self._atlas.points[self._themes] - place).T).argmin()) if place else 0)
            return
        home, parent = self._atlas.homes[at], self._atlas.rows[at].parent
        self._zoom_to([Scope()])
        if self._cursor is None:
            self._zoom_to([Scope(), Scope(theme=parent or "") if home == NO_GROUP else Scope(home)])

    def _point_above(self) -> None:
        theme_id: str | None = self._state.theme_id
        while theme_id in self._rows and theme_id not in self._places:
            theme_id = self._atlas.rows[self._rows[theme_id or ""]].parent
        self._point(self._places.get(theme_id or "", 0))

    def _point(self, place: int | None) -> None:
        if place is not None:
            theme_id = self._atlas.rows[self._themes[place]].id
            # While the screen is presenting, it does not hand back the state that this message makes.
            self._state = self._state.at(self._state.place._replace(path=(theme_id,)))
            self._send(ThemePointed((theme_id,), self._state.marked_themes))

    def _recolour(self, colouring: Colouring | None, quiet: bool = False) -> None:
        shelf, atlas = self._state.shelf, self._atlas

        def work(_: Job) -> shading.Shading | None:
            return colouring(shelf, atlas) if colouring else None

        def arrived(shades: shading.Shading | None) -> None:
            if atlas is self._atlas:
                self._colouring, self._shading = colouring, shades
                self._zoom_to(self._zooms)

        if colouring or self._colouring:
            self.app.run_job("Colouring the map", work, arrived, lane="map", quiet=quiet, replace=True)


def _members(shelf: Shelf, atlas: Atlas) -> list[Numbers]:
    return [shelf.labelling.members(row.id) for row in atlas.rows]


def _by_screening(shelf: Shelf, atlas: Atlas) -> shading.Shading:
    return shading.by_screening(_members(shelf, atlas), shelf.snapshot.seen)


def _by_label(label: str, focus: str | None, shelf: Shelf, atlas: Atlas) -> shading.Shading:
    return shading.by_label(_members(shelf, atlas), shelf.labelling, label, focus)


def _by_term(term: str, name: str, shelf: Shelf, atlas: Atlas) -> shading.Shading:
    return shading.by_records(
        _members(shelf, atlas), records_with(shelf.corpus, term), shelf.corpus.capacity, name
    )

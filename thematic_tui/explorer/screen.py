"""The explorer, whole: where it opens, where Esc goes, and what its words mean."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from rich.text import Text

from engine.errors import ThematicError
from thematic_tui.explorer.building import Building
from thematic_tui.explorer.curating import Curating
from thematic_tui.explorer.finding import Finding
from thematic_tui.explorer.handing_on import HandingOn
from thematic_tui.explorer.labelling import Labelling
from thematic_tui.explorer.panes import Place
from thematic_tui.explorer.reading import Reading
from thematic_tui.explorer.seeding import Seeding
from thematic_tui.explorer.status import near_matches_note
from thematic_tui.explorer.steering import Steering
from thematic_tui.keys import bindings
from thematic_tui.naming import remember
from thematic_tui.text import plain

_PLACE = "explorer"
_WARM_AFTER_SECONDS = 0.5
_REMEMBER_SECONDS = 3


class Explorer(Reading, Labelling, Seeding, Steering, Curating, Finding, Building, HandingOn):
    BINDINGS = bindings("explorer")
    HELP = """
    # Themes
    A theme is a set of records together with the terms that set them apart. Move through the Themes pane,
    and the Terms and Documents panes follow. A record can be in several themes, or in none.

    # Alpha and weight
    Alpha says how strongly a term tells the theme's records from all the others; it is high for a term that
    most of them have and few others do. Weight says how much the term counts toward one record's score.

    # Core, near and past
    A record whose score is above the theme's cutoff is core. One below it is near if no other theme explains
    it much better. The list goes on past the cutoff with records that are not members.

    # Levels
    The Overview has broad groups. Level 1 has every theme. Levels 2 to 6 join ever less similar themes into
    clusters; Dice is how much two themes must overlap, from 0 to 1. Growth compares a theme's share of the
    newer half of the records with its share of the older half. A number in brackets counts a row's themes.
    Screened is the share of its records that you have decided, and then of those that you included.

    # Focus and labels
    A focus relabels the same rows with drugs, symptoms, genes and so on. Count and share are the records that
    have the label; lift is how many times commoner it is here than overall; score is share times lift. Use
    and harm count MeSH's therapeutic use and adverse effects. A mention is not a cause.
    """

    greeting: Sequence[str] = ()  # what the import and the build have to say
    near_matches = 0  # that the import left for the person to judge
    _remembered: Any = None

    def on_mount(self) -> None:
        self._remembered = saved = {} if self.catalog.id else self.project.work.recall(_PLACE) or {}
        foci = [focus.name for focus in self.project.labelling.foci()]
        self.focus_name = saved["focus"] if saved.get("focus") in foci else self.focus_name
        self.term_view = saved.get("view", self.term_view)
        self.opened.update(saved.get("opened", ()))
        self._return_to(Place(*saved.get("place", [""])))
        if not self.shelf.has_themes:
            cause = "The records are too few or too unlike" if self.catalog.built else "Nothing is built"
            self.say(f"{cause}, so there are no themes. The records can still be read and searched.")
        if greeting := [*self.greeting, *near_matches_note(self.near_matches)]:
            self.call_later(self.tell, "Before you start", Text("\n").join(map(plain, greeting)))
        if not self.catalog.id:
            self.call_after_refresh(self.set_timer, _WARM_AFTER_SECONDS, self._warm)
            self.set_interval(_REMEMBER_SECONDS, self._remember_if_moved)
            if screening := self.project.reviewing.resume():
                self.call_later(self.review, screening)

    def on_unmount(self) -> None:
        if not self.catalog.id:
            self._remember(self._state())

    def go_back(self) -> None:
        if self.reading:
            self.reading = False
            self.go_to_pane(self.documents)
        elif self.zoomed:
            self.action_zoom()
        elif self.wide_documents:
            self.show_members()
            self.go_to_pane(self.terms)
        elif self.history and (self.pane is self.themes or not self.shelf.is_stored(self.place.theme_id)):
            self._return_to(self.history.pop())
        elif self.pane is not self.themes:
            self.go_to_pane(self.themes)
        elif self.catalog.id:
            self.dismiss(None)
        else:
            self.action_left()

    def commands(self) -> list[tuple[str, Callable[[], object]]]:
        return [
            *((f"Focus: {name}", partial(self.choose_focus, name)) for name in self.header.foci),
            *(
                (f"Level: {row.title}", partial(self.jump, row.name))
                for row in self.levels.rows.values
                if not row.analysed
            ),
            ("Cluster by k-means, with k of your choice", self.ask_for_kmeans),
        ]

    def _return_to(self, place: Place) -> None:
        self.go_to(place)
        self.go_to_pane(next(pane for pane in (*self.lists, self.reader) if pane.id == place.pane))

    def _warm(self) -> None:
        """Load the kernels while the person looks around, so that the first seed need not wait."""

        def warm(_job: object) -> None:
            remember(self.project.folder.path)
            with suppress(ThematicError):
                self.project.growing.warm()

        self.run_job("", warm, lane="warming", quiet=True)

    def _state(self) -> dict[str, Any]:
        return {
            "place": [*self.place],
            "focus": self.focus_name,
            "view": self.term_view,
            "opened": sorted(self.opened),
        }

    def _remember_if_moved(self) -> None:
        """For a process that is killed outright. The disk may be slow, so no key waits for it."""
        if (state := self._state()) != self._remembered:
            self._remembered = state
            self.run_job("", lambda _: self._remember(state), lane="place", quiet=True, replace=True)

    def _remember(self, state: dict[str, Any]) -> None:
        with suppress(ThematicError):  # on a full disk, the place is the least of it
            self.project.work.remember(_PLACE, state)

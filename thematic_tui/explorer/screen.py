"""The explorer: it holds the state, has the panes draw it, and carries out what the actions ask for."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from engine.levels.model import OVERVIEW
from engine.project import Project
from thematic_tui.colours import styled
from thematic_tui.explorer.actions import starting
from thematic_tui.explorer.actions.answering import action_named, answer
from thematic_tui.explorer.effects import (
    Action,
    Ask,
    Choose,
    Explore,
    Leave,
    Lend,
    Open,
    Outcome,
    Run,
    Say,
    Tell,
    Turn,
)
from thematic_tui.explorer.messages import FocusChosen, Message
from thematic_tui.explorer.panes.documents import DocumentsPane
from thematic_tui.explorer.panes.header import TopLine
from thematic_tui.explorer.panes.layout import LOWER, UPPER, Layout, layout
from thematic_tui.explorer.panes.levels import LevelsPane
from thematic_tui.explorer.panes.terms import TermsPane
from thematic_tui.explorer.panes.themes import ThemesPane
from thematic_tui.explorer.shelf import Shelf, is_stored
from thematic_tui.explorer.state import LISTS, Place, State
from thematic_tui.keys import bindings
from thematic_tui.screens.base import BaseScreen
from thematic_tui.text import counted, plain
from thematic_tui.widgets.canvas import Pane, SideBySide

if TYPE_CHECKING:
    from thematic_tui.explorer.panes.map.pane import MapPane
    from thematic_tui.explorer.panes.reader import ReaderPane

P = TypeVar("P", bound=Pane)
_WARM_AFTER_SECONDS = 0.5
_KEEP_UP_SECONDS = 3
_BETWEEN = " · "


class Explorer(BaseScreen[None]):
    BINDINGS = bindings("explorer", through="act")
    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    #levels { width: 20; }
    #terms { width: 47%; }
    .alone > #levels, .alone > #terms { width: 1fr; }
    """
    HELP = """
    # Themes
    A theme is a set of records together with the terms that set them apart. Move through the Themes pane,
    and the Terms and Documents panes follow. A record can be in several themes, or in none. A row marked ▸
    opens to the themes or sub-themes that it holds, and the number in brackets counts them.

    # Alpha and weight
    Alpha says how strongly a term tells the theme's records from all the others; it is high for a term that
    most of them have and few others do. Weight says how much the term counts toward one record's score. Share
    is how many of the theme's records have it.

    # Core, near and past
    A record whose score is above the theme's cutoff is core. One below it is near if it dwells on the
    theme's subject all the same. The list goes on past the cutoff with records that are not members.

    # Levels
    The Overview has broad groups. Level 1 has every theme. Levels 2 to 6 join ever less similar themes into
    ever broader clusters; Dice is how much two themes must overlap to be joined, from 0 to 1.

    # Years, growth and abstracts
    The small chart is a row's share of each period's records; a dot is a period with too few to tell. Growth
    compares its share of the newer records with its share of the older, and is shown only where chance does
    not explain it. Abstracts is the share of them that you have screened, and then of those included.

    # The map
    Themes that use like words lie together; the directions mean nothing. Colours are the groups, and a larger
    mark has more records. Only the largest themes have room until you zoom in.

    # Focus and labels
    A focus relabels the same rows with drugs, symptoms, genes and so on. Count and share are the records that
    have the label; lift is how many times commoner it is here than overall; score is share times lift. Use
    and harm count MeSH's therapeutic use and adverse effects. A mention is not a cause.
    """

    def __init__(self, start: Project | State, greeting: Sequence[str] = (), near_matches: int = 0) -> None:
        """`greeting` is what an import or a build has to say; `near_matches`, how many it left to judge."""
        super().__init__()
        self.state = start if isinstance(start, State) else starting.recalled(Shelf(start, start.snapshot))
        self.greeting, self.near_matches = greeting, near_matches
        self.header = TopLine(self.receive)
        self.levels, self.themes = LevelsPane(self.receive), ThemesPane(self.receive)
        self.terms, self.documents = TermsPane(self.receive), DocumentsPane(self.receive)
        self._panes = set(LISTS)  # those that have been made, each an attribute of its name
        self._upper, self._lower = (
            SideBySide(self.levels, self.themes),
            SideBySide(self.terms, self.documents),
        )
        self._laid_out: Layout | None = None
        self._presenting = False
        self._unsaid: Say | None = None

    @cached_property
    def map(self) -> MapPane:
        from thematic_tui.explorer.panes.map.pane import MapPane

        return self._added(MapPane(self.receive))

    @cached_property
    def reader(self) -> ReaderPane:
        from thematic_tui.explorer.panes.reader import ReaderPane

        return self._added(ReaderPane())

    def _added(self, pane: P) -> P:
        """A pane that the first frame lacks is made when it is first shown."""
        self._panes.add(pane.id or "")
        self._upper.mount(pane)
        return pane

    @property
    def _on_map(self) -> bool:
        return self.focused is not None and self.focused.id == "map"

    def body(self) -> ComposeResult:
        yield from (self.header, self._upper, self._lower)

    def on_mount(self) -> None:
        self.apply(self.state)
        if not self.state.shelf.scope:
            self.call_later(self.act, lambda state: starting.greet(state, self.greeting, self.near_matches))
            self.call_after_refresh(self.set_timer, _WARM_AFTER_SECONDS, partial(self.act, starting.warm))
            self.set_interval(_KEEP_UP_SECONDS, self._keep_up)

    def on_unmount(self) -> None:
        if not self.state.shelf.scope:
            starting.remember(self.state)

    def on_resize(self) -> None:
        self._lay_out()

    def on_screen_resume(self) -> None:
        self._speak()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.focused and self.focused:
            self.apply(self.state.in_pane(self.focused.id or ""))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The map has its own use for the arrows."""
        return not (self._on_map and parameters in (("left",), ("right",)))

    def action_act(self, name: str) -> None:
        self.act(action_named(name))

    def action_next_pane(self) -> None:
        self.action_act("next_pane")

    def action_previous_pane(self) -> None:
        self.action_act("previous_pane")

    def go_back(self) -> None:
        if not (self._on_map and self.map.step_back()):
            self.action_act("back")

    def commands(self) -> list[tuple[str, Callable[[], object]]]:
        state, levels = self.state, [row for row in self.levels.rows.values if not row.analysed]
        return [
            *((f"Focus: {name}", partial(self.receive, FocusChosen(name))) for name in state.shelf.foci),
            *(
                (f"Level: {row.title}", partial(self.act, partial(State.jumped, place=Place(row.name))))
                for row in levels
            ),
            ("Cluster by k-means, with k of your choice", partial(self.action_act, "kmeans")),
        ]

    def receive(self, message: Message) -> None:
        self.apply(answer(self.state, message))

    def act(self, action: Action) -> None:
        with self.app.reporting():
            self.apply(action(self.state))

    def apply(self, outcome: Outcome) -> None:
        match outcome:
            case State():
                self.state = outcome
                if not self._presenting:
                    self._present(self.levels, self.header, self.map if outcome.shows_map else self.themes)
                    self._lay_out()
                    self.app.when_released(self._present_details)
            case Say():
                self._unsaid = outcome
                self._speak()
            case Tell(title, lines, commands):
                self.tell(title, Text("\n").join(lines), commands)
            case Ask(title, answered, hint, value, may_be_empty):
                ask = self.ask if may_be_empty else self.ask_for_text
                ask(title, lambda text: self.apply(answered(self.state, text)), value=value, hint=hint)
            case Choose(title, options, hint):
                self.choose(title, options, self.act, hint=hint)
            case Open(screen, then):
                self.open(screen, partial(self._go_on, then), otherwise=partial(self._go_on, None, None))
            case Explore(selection_id) if not self.is_active:
                self.apply(Say(f"The analysis is ready. It is {selection_id}, under Levels."))
            case Explore(selection_id):
                shelf = Shelf(self.state.project, self.state.shelf.snapshot, selection_id)
                inner = State(shelf, focus=self.state.focus, term_view=self.state.term_view)
                self.apply(Open(Explorer(inner)))
            case Lend(use):
                use(self)
            case Turn(step):
                self.documents.move_to(self.documents.cursor + step)
            case Leave():
                self.dismiss(None)
            case Run(name, work, then, lane, replace, saves):
                done = partial(self._go_on, then, changed=bool(name))
                how = {"quiet": not name, "replace": replace, "saves": saves}
                self.run_job(name, lambda job: work(self.state, job), done, lane=lane, **how)
            case [*parts]:
                for part in parts:
                    self.apply(part)

    def _keep_up(self) -> None:
        """Under another screen the panes wait, since redoing them would hold up its keys."""
        self.act(partial(starting.keep_up, on_show=self.is_current))

    def _go_on(
        self, then: Callable[[State, object], Outcome] | None, result: object, changed: bool = True
    ) -> None:
        """After work or another screen, either of which may have changed the project."""
        if changed:
            self.apply(self.state.refreshed())
        if then:
            self.apply(then(self.state, result))

    def _present(
        self, *panes: TopLine | LevelsPane | ThemesPane | MapPane | TermsPane | DocumentsPane
    ) -> None:
        """Each pane says where its cursor came to rest, so the next one sees that in the state."""
        self._presenting = True
        try:
            for pane in panes:
                pane.present(self.state)
        finally:
            self._presenting = False

    def _present_details(self) -> None:
        self._present(self.terms, self.documents)
        if self.state.reading or "reader" in self._panes:
            self.reader.present(self.state, self.documents.notes()[1])
        waiting = self.state.shelf.waiting
        if len(waiting) > self.app.size.width // 2:  # only its first count leaves room for the other keys
            waiting = re.split(" and |, ", waiting)[0]
        self.key_line.put_first("explorer.screen_all", waiting)
        if self.state.place.pane == "levels" and self.levels.current:
            self.set_status(self.levels.current.meaning)
        else:
            self.set_status(_status(self.state, self.app.size.width))
        self._speak()

    def _lay_out(self) -> None:
        groups = sum(row.size + 1 for row in self.levels.rows.values if row.name == OVERVIEW)
        wanted = layout(self.state, *self.app.size, groups)
        if wanted != self._laid_out:
            self._laid_out = wanted
            for name in {*wanted.shown, *self._panes}:
                pane = getattr(self, name)
                pane.display, pane.aside = name in wanted.shown, wanted.asides.get(name, "")
                pane.redraw()
            for row, names in ((self._upper, UPPER), (self._lower, LOWER)):
                row.display = not wanted.shown.isdisjoint(names)
                row.set_class(len(wanted.shown.intersection(names)) == 1, "alone")
            self._lower.styles.height = wanted.lower_height
            self.set_focus(getattr(self, wanted.active), scroll_visible=False)

    def _speak(self) -> None:
        """A message may name keys, so it waits while they would go to another screen or into a filter."""
        if self._unsaid and self.is_active and not getattr(self.focused, "typing", False):
            self.say(self._unsaid.text, error=self._unsaid.error)
            self._unsaid = None


def _status(state: State, width: int) -> Text:
    """Where the line is short, the name gives way to the facts: the list has it already."""
    if state.shown is None:
        return Text()
    catalog, row = state.shelf.catalog, state.shelf.summary(state.theme_id)
    facts = [styled(f"✎ {row.note}", "accent")] if row.note else []
    growth = catalog.timeline.describe(row)
    facts.append(styled(f"Growth {growth}" if growth else counted(row.size, "record"), "quiet"))
    if row.parent and catalog.has(row.parent):
        facts.append(styled(f"under {catalog.summary(row.parent).name}", "quiet"))
    if banned := state.theme.recipe.get("ban"):
        facts.append(styled(f"{len(banned)} banned", "quiet"))
    has_id = is_stored(row.id) and row.id[-1].isdigit()
    name = Text.assemble(styled(f"{row.id} ", "quiet") if has_id else "", plain(row.name))
    fits = row.growth is None or name.cell_len + len(_BETWEEN) + facts[0].cell_len < width
    return Text(_BETWEEN).join([name, *facts] if fits else facts)

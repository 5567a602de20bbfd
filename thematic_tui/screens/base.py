"""What every screen has: the key line, help, the palette, dialogs and background jobs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import Screen

from engine.jobs import Job
from thematic_tui.app import ThematicApp
from thematic_tui.keys import bindings
from thematic_tui.widgets.bars import KeyLine
from thematic_tui.widgets.canvas import Pane
from thematic_tui.widgets.table import Table

Result = TypeVar("Result")
T = TypeVar("T")


class BaseScreen(Screen[Result], inherit_bindings=False, inherit_css=False):
    """Subclasses give `body()`, `BINDINGS = bindings(scope)` and `HELP`."""

    BINDINGS = bindings("screen")
    DEFAULT_CSS = "BaseScreen { layout: vertical; background: ansi_default; color: ansi_default; }"
    HELP = ""  # plain words; a line that starts with "# " is a heading
    app: ThematicApp

    def __init__(self) -> None:
        super().__init__()
        self.key_line = KeyLine()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from self.body()
        yield self.key_line

    def refresh_bindings(self) -> None:
        self.key_line.keys_changed()

    def on_screen_suspend(self) -> None:
        """Only the box on top has a heavy frame."""
        if isinstance(self.focused, Pane):
            self.focused.redraw()

    on_screen_resume = on_screen_suspend

    def say(self, message: str, *, error: bool = False) -> None:
        self.app.say(message, error=error)

    def set_status(self, status: str | Text) -> None:
        """What the status line says while there is no message and no job."""
        if status != self.key_line.status:
            self.key_line.status = status
            self.key_line.redraw()

    def open(
        self,
        screen: Screen[Any],
        then: Callable[[Any], object] | None = None,
        otherwise: Callable[[], object] | None = None,
    ) -> None:
        """Show another screen. `then` gets its result; where that is None, `otherwise` is called."""

        def returned(result: object) -> None:
            with self.app.reporting():
                if result is not None and then:
                    then(result)
                elif result is None and otherwise:
                    otherwise()

        # The result then comes through the app's queue, ahead of any key that was typed meanwhile.
        with self.app._context():
            self.app.push_screen(screen, returned)

    def ask(self, title: str, then: Callable[[str], object], *, value: str = "", hint: str = "") -> None:
        """Ask for a line of text. `then` is not called if the person backs out."""
        from thematic_tui.screens.prompt import Prompt

        self.open(Prompt(title, value, hint), then)

    def ask_for_text(
        self, title: str, then: Callable[[str], object], *, value: str = "", hint: str = ""
    ) -> None:
        """As `ask`, but an empty answer backs out too."""
        self.ask(title, lambda text: then(text) if text else None, value=value, hint=hint)

    def choose(
        self,
        title: str,
        options: Sequence[tuple[str | Text, T]],
        then: Callable[[T], object],
        *,
        hint: str = "",
    ) -> None:
        """Offer (label, value) pairs. `then` is not called if the person backs out."""
        from thematic_tui.screens.dialogs import Choice
        from thematic_tui.widgets.rows import ListColumn, ListRows

        rows = ListRows([ListColumn("")], options, lambda option: [option[0]])
        self.open(Choice(title, rows, hint=hint), lambda option: then(option[1]))

    def tell(self, title: str, text: Text, commands: Sequence[str] = ()) -> None:
        """Show a text. The keys of the `commands` that it names close it, and then do their work."""
        from thematic_tui.screens.dialogs import Notice

        run = partial(self.app.call_next, self.app.run_action, default_namespace=self)
        live = [active.binding for active in self.active_bindings.values()]
        self.open(Notice(title, text, named={key.key: key.action for key in live if key.id in commands}), run)

    def run_job(
        self,
        name: str,
        work: Callable[[Job], T],
        then: Callable[[T], object] | None = None,
        *,
        lane: str = "main",
        quiet: bool = False,
        replace: bool = False,
        saves: bool = False,
    ) -> None:
        """As the app's `run_job`, but `then` is called only if this screen is still open."""
        app = self.app

        def finish(result: T) -> None:
            if then and self in app.screen_stack:
                then(result)

        app.run_job(name, work, finish, lane=lane, quiet=quiet, replace=replace, saves=saves)

    def go_back(self) -> None:
        """What Esc does once there is no filter or mark to clear."""
        self.dismiss(None)

    def action_back(self) -> None:
        if not (isinstance(self.focused, Table) and self.focused.step_back()):
            self.go_back()

    def action_leave(self) -> None:
        self.dismiss(None)

    def action_next_pane(self) -> None:
        self.focus_next()

    def action_previous_pane(self) -> None:
        self.focus_previous()

    def action_help(self) -> None:
        from thematic_tui.screens.help import help_box

        self.open(help_box(self, self.HELP))

    def action_palette(self) -> None:
        from thematic_tui.screens.help import palette

        self.open(palette(self, self.commands()), lambda command: command.run())

    def commands(self) -> list[tuple[str, Callable[[], object]]]:
        """What the palette offers besides the keys."""
        return []

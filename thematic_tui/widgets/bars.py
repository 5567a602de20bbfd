"""The lines above and below the panes."""

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding

from thematic_tui.colours import styled
from thematic_tui.keys import TABLE, key_for, key_name
from thematic_tui.widgets.canvas import Canvas, Line, segments

_BEFORE_FILTER = 5  # of a screen's own keys, where there is not room for all
_ORDER = {name: place for place, name in enumerate(TABLE)}


class Bar(Canvas):
    """One line, with a left and a right part. The left one is cut first."""

    DEFAULT_CSS = "Bar { height: 1; }"

    def __init__(self, left: str | Text = "", right: Text | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.left, self.right = left, right or Text()

    def show(self, left: str | Text, right: Text | None = None) -> None:
        self.left, self.right = left, right or Text()
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        right, console = min(self.right.cell_len, width), self.app.console
        return [segments(self.left, width - right, console) + segments(self.right, right, console)]


class KeyLine(Canvas):
    """Two lines: a message, the running job or the screen's status; and the keys that matter here."""

    DEFAULT_CSS = "KeyLine { dock: bottom; height: 2; }"

    def __init__(self) -> None:
        super().__init__()
        self.status: str | Text = ""
        self._first: dict[str, list[str]] = {}
        self._first_command = ""
        self._hints: tuple[object, Text] = (None, Text())  # and what they were made for

    def on_mount(self) -> None:
        self.app.status_watchers.add(self.redraw)

    def on_unmount(self) -> None:
        self.app.status_watchers.discard(self.redraw)

    def put_first(self, command: str, label: str) -> None:
        """Lead with this command's key under another label, until that is empty."""
        if (first := {label: [key_for(command)]} if label else {}) != self._first:
            self._first, self._first_command = first, command if label else ""
            self.keys_changed()

    def keys_changed(self) -> None:
        self._hints = (None, Text())
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        console = self.app.console
        message, error = self.app.message
        job = self.app.jobs.status()
        if self._hints[0] != (now := (width, self.screen.focused)):
            self._hints = (now, self._keys(width - 1))
        lines: list[str | Text] = [self.status, self._hints[1]]
        if job:
            lines[0] = Text.assemble(
                styled(job, "accent"), styled(f"  {key_for('app.interrupt')} cancels", "quiet")
            )
        if message:
            text = styled(message, "error" if error else "heading")
            first, *rest = text.wrap(console, width - 1)
            lines[0] = first
            if rest or job:
                lines[1] = text[len(first) :] if rest else styled(job, "accent")
        return [segments("", 1, console) + segments(line, width - 1, console) for line in lines]

    def _keys(self, width: int) -> Text:
        live: dict[str, Binding] = {}
        for active in self.screen.active_bindings.values():
            if active.binding.show and active.enabled and active.binding.id in TABLE:
                live.setdefault(active.binding.id, active.binding)
        # Neighbours with one label share a hint, as in "[ ] focus".
        hints = dict(self._first)
        live.pop(self._first_command, None)
        for name in sorted(live, key=lambda name: (TABLE[name].scope in ("table", "screen"), _ORDER[name])):
            hints.setdefault(live[name].description, []).append(key_name(live[name].key))
        last = {"help": hints.pop("help")} if "help" in hints else {}
        if "filter" in hints and len(hints) > _BEFORE_FILTER:
            first = {label: hints[label] for label in [*hints][:_BEFORE_FILTER]}
            hints = first | {"filter": []} | hints
        while (
            hints
            and sum(cell_len(" ".join([*k, label])) + 2 for label, k in (hints | last).items()) > width + 2
        ):
            hints.popitem()
        parts = (
            Text.assemble(styled(" ".join(k), "key"), f" {label}") for label, k in (hints | last).items()
        )
        return Text("  ").join(parts)

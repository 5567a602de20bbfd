"""What the explorer's four lists have in common."""

from collections.abc import Callable
from typing import TypeVar

from thematic_tui.explorer.messages import Message, RowChosen, Send
from thematic_tui.explorer.state import State
from thematic_tui.widgets.table import Table

T = TypeVar("T")


class ListPane(Table):
    """Subclasses give `follow` and `pointed`. The scrolling, the order and the filter are the list's own."""

    def __init__(self, id: str, send: Send, markable: bool = True) -> None:
        super().__init__(on_choose=lambda _: send(self.chosen()), markable=markable, id=id)
        self.send = send
        self._presented: State | None = None

    def present(self, state: State) -> None:
        before, self._presented = self._presented, state
        self.follow(state, before)
        self.changed()  # the state may name no row, or one that has gone

    def follow(self, state: State, before: State | None) -> None:
        """Redo as much as differs between the two states."""
        raise NotImplementedError

    def pointed(self) -> Message:
        raise NotImplementedError

    def chosen(self) -> Message:
        return RowChosen(self.id or "")

    def changed(self) -> None:
        self.send(self.pointed())

    def label(self, title: str, note: str) -> None:
        if (title, note) != (self.title, self.note):
            self.title, self.note = title, note
            self.redraw()

    def work_out(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """Work for the rows on show, in a thread. It is dropped if other rows are listed meanwhile."""
        rows = self.rows

        def arrived(result: T) -> None:
            if self.rows is rows and self.is_attached:
                then(result)

        self.app.run_job("", lambda _: work(), arrived, lane=f"pane {id(self)}", quiet=True, replace=True)

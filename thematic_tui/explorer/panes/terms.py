"""The Terms pane."""

from engine.labels.model import GENERAL
from thematic_tui.explorer.entries import EntryRows, difference_rows, label_rows, term_rows, waiting_rows
from thematic_tui.explorer.messages import Described, EntryPointed, Message, Send
from thematic_tui.explorer.panes.base import ListPane
from thematic_tui.explorer.state import DIFFERENCES, LABELS, RAW, TERMS, State
from thematic_tui.keys import with_keys

_NOTES = {
    TERMS: "{explorer.raw_terms} raw · {explorer.labels} labels · {explorer.differences} differences",
    RAW: "{explorer.raw_terms} folds them",
    LABELS: "{table.choose}: passages · {table.sort} by count · {explorer.labels} terms",
    DIFFERENCES: "{explorer.differences} terms",
}
_LABELS_LISTED = 100
_LABELLED_AT_ONCE = 5000  # records that can be labelled between two keys


class TermsPane(ListPane):
    def __init__(self, send: Send) -> None:
        super().__init__("terms", send)
        self._by_count = False

    def follow(self, state: State, before: State | None) -> None:
        if self.marks and not state.marked_entries:
            self.clear_marks()
        view = state.term_view
        same_list = before is not None and state.follows(before) and _view(state) == _view(before)
        if before and same_list and state.shelf is before.shelf and state.described is before.described:
            return
        self.label(f"3 {state.focus} labels" if view == LABELS else f"3 {view}", with_keys(_NOTES[view]))
        if state.shown is None:
            self.show(waiting_rows(""))
        elif view == DIFFERENCES:
            self.show(_differences(state), keep=same_list)
        elif view == LABELS:
            self._list_labels(state, same_list)
        elif state.shelf.lacks_terms(state.theme) and state.theme is not state.described:
            self._wait("Describing these records…", same_list)
            self.work_out(lambda: Described(state.shelf.described(state.theme)), self.send)
        else:
            came = state.changes.terms_came if state.changes else ()
            self.show(term_rows(state.theme, raw=view == RAW, came=came), keep=same_list)

    def changed(self) -> None:
        """The commonest labels are other ones than those that stand out, so that order lists anew."""
        state = self._presented
        if state and state.shown and state.term_view == LABELS and self._by_count != (self.sort == "count"):
            self._list_labels(state, keep=True)
        super().changed()

    def pointed(self) -> Message:
        return EntryPointed(self.current, tuple(self.marks.values()))

    def _list_labels(self, state: State, keep: bool) -> None:
        by_count = self._by_count = self.sort == "count"

        def rows() -> EntryRows:
            return label_rows(
                state.shelf.labelling.labels(state.theme.members, state.focus, _LABELS_LISTED, by_count),
                state.focus,
            )

        def arrived(labels: EntryRows) -> None:
            self.show(labels, keep=True)
            self.changed()

        ready = state.shelf.labelling.is_ready(state.focus)
        if ready and state.focus != GENERAL and len(state.theme.members) <= _LABELLED_AT_ONCE:
            self.show(rows(), keep=keep)
        else:
            self._wait("Labelling…", keep)
            if ready:
                self.work_out(rows, arrived)

    def _wait(self, message: str, keep: bool) -> None:
        """Rows that are only being brought up to date stay meanwhile."""
        if not keep:
            self.show(waiting_rows(message))


def _view(state: State) -> tuple[str, str]:
    return state.term_view, state.focus if state.term_view == LABELS else ""


def _differences(state: State) -> EntryRows:
    """Among the themes of the row or, if it holds none, among it and those beside it."""
    shelf = state.shelf
    holders = [row for row in map(shelf.summary, state.place.path[-2:]) if shelf.child_ids(row)]
    themes = [shelf.theme(row.id) for row in shelf.children(holders[-1])] if holders else []
    return difference_rows(themes)

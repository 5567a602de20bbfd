"""The record under the cursor, with the theme's terms and the focus's labels marked."""

import re

from rich.text import Text

from engine.labels.model import GENERAL, Passage
from thematic_tui.colours import styled
from thematic_tui.explorer.state import State
from thematic_tui.keys import with_keys
from thematic_tui.screens.review.marks import remarks_text
from thematic_tui.text import plain
from thematic_tui.widgets.reader import Reader, label_passages, term_passages

_WORD = re.compile(r"(?<![\w:\[])(?!(?:AND|OR|NOT)\b)\w+\b(?!:)")  # of a query: no operator, field or filter


class ReaderPane(Reader):
    def __init__(self) -> None:
        super().__init__("Reader", id="reader")
        self._presented: State | None = None

    def present(self, state: State, place_in_list: str) -> None:
        before, self._presented = self._presented, state if state.reading else None
        if not state.reading or state.place.record is None:
            return
        same = before is not None and before.place.record == state.record and state.behind is before.behind
        if before and same and (state.shelf, state.focus) == (before.shelf, before.focus):
            return
        shelf, number, theme = state.shelf, state.record, state.theme
        record = shelf.corpus.get(number)
        sought = _WORD.findall(f"{theme.recipe.get('match', '')} {state.record_filter}")
        marks = {
            "term": term_passages(record, [term.term for term in theme.terms]),
            "own": term_passages(record, [f"{word}!!c" for word in sought]),
        }
        holders = [
            row.name if core else f"{row.name} (near)" for row, core in state.shelf.catalog.themes_of(number)
        ]
        above = remarks_text(shelf.snapshot.seen, number)
        below = Text.assemble(styled("Themes: ", "quiet"), plain("; ".join(holders) or "none"))

        def mark_labels(passages: list[Passage]) -> None:
            marks["label"] = label_passages(record, passages)
            self.show_record(record, marks, above=above, below=below, keep=True)

        self.app.jobs.drop("passages")
        if state.behind:
            marks["label"] = label_passages(record, state.behind.passages(number))
        elif state.focus != GENERAL and shelf.labelling.is_ready(state.focus):
            find = shelf.labelling.passages
            self.app.run_job(
                "", lambda _: find(number, state.focus), mark_labels, lane="passages", quiet=True
            )
        self.title = f"Record {place_in_list} · {theme.name}"
        self.note = with_keys("{explorer.left} {explorer.right} other records · {screen.back} closes")
        self.show_record(
            record, marks, above=above, below=below, keep=same, reveal="label" if state.behind else ""
        )

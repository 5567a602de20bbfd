"""The record under the cursor, with the theme's terms and the focus's labels marked."""

import re
from collections.abc import Sequence
from functools import partial

from rich.text import Text

from engine.labels.model import GENERAL, Passage
from thematic_tui.colours import styled
from thematic_tui.explorer.state import State
from thematic_tui.keys import with_keys
from thematic_tui.screens.review.marks import remarks_text
from thematic_tui.text import plain
from thematic_tui.widgets.reader import RecordView, is_long, label_passages, term_passages

_WORD = re.compile(r"(?<![\w:\[])(?!(?:AND|OR|NOT)\b)\w+\b(?!:)")  # of a query: no operator, field or filter


class ReaderPane(RecordView):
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
        terms = {"term": [term.term for term in theme.terms], "own": [f"{word}!!c" for word in sought]}
        marks = {colour: term_passages(record, marked) for colour, marked in terms.items() if marked}
        holders = [
            row.name if core else f"{row.name} (near)" for row, core in state.shelf.catalog.themes_of(number)
        ]
        above = remarks_text(shelf.snapshot.seen, number)
        below = Text.assemble(styled("Themes: ", "quiet"), plain("; ".join(holders) or "none"))

        show = partial(self.show_record, record, marks, above=above, below=below)

        def mark_labels(passages: Sequence[Passage]) -> None:
            marks["label"] = label_passages(record, passages)
            show(keep=same or not state.behind, reveal="label" if state.behind and not same else "")

        self.title = f"Record {place_in_list} · {theme.name}"
        self.note = with_keys("{explorer.left} {explorer.right} other records · {screen.back} closes")
        self.app.jobs.drop("passages")
        if state.behind and not is_long(record):
            mark_labels(state.behind.passages(number))
            return
        show(keep=same)
        if state.behind or (state.focus != GENERAL and shelf.labelling.is_ready(state.focus)):
            find = (
                state.behind.passages
                if state.behind
                else partial(shelf.labelling.passages, focus=state.focus)
            )
            self.app.run_job("", lambda _: find(number), mark_labels, lane="passages", quiet=True)

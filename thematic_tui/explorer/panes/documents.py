"""The Documents pane: a theme's members, and after them the records past its cutoff."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

import numpy as np
from rich.text import Text

from engine.arrays import Array, Numbers
from engine.labels.model import Passage
from engine.records import Record
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.explorer.messages import Message, RecordPointed, Send
from thematic_tui.explorer.panes.base import ListPane
from thematic_tui.explorer.shelf import selection
from thematic_tui.explorer.state import State
from thematic_tui.keys import with_keys
from thematic_tui.screens.review.marks import mark
from thematic_tui.text import WIDEST, first_words, plain
from thematic_tui.widgets.rows import NEVER, Cell, ListColumn, ListRows

_READ_AT_ONCE = 5000  # titles
_SORTED_BY = 24  # characters of a title
_LEAD_IN, _RUN_ON = 24, 200  # characters around a passage
_PREFERRED = ("abstract", "title")  # the fields that a passage is best taken from
_NOTHING = selection("", np.zeros(0, np.int32))


class DocumentRows(ListRows[int]):
    slow = True
    values: Numbers

    def __init__(self, state: State, theme: Theme) -> None:
        columns = [
            ListColumn("", 1),
            ListColumn("score", 5, right=True, needs=0 if theme.scores.any() else NEVER),
            ListColumn("prob", 4, right=True, needs=NEVER if theme.probabilities is None else 0),
            ListColumn("is", 4, needs=NEVER if theme.cutoff is None else 0),
            ListColumn("year", 4, needs=0 if state.shelf.corpus.years[theme.members].any() else NEVER),
            ListColumn("title", share=2),
            ListColumn("passage", share=3, needs=0 if state.behind else NEVER),
        ]
        super().__init__(columns, theme.members, empty="No records.")
        self.theme, self.shelf, self.behind = theme, state.shelf, state.behind
        ranks_others = theme.cutoff is not None or "subject" in theme.recipe  # a seed's neighbours do too
        self.whole = state.behind is not None or not ranks_others  # there is nothing more to ask for
        self._scores = theme.scores
        self._came = set(state.changes.documents_came.tolist()) if state.changes else set()
        self._locked = set(theme.locked.tolist())

    def ranking(self) -> tuple[Numbers, Array]:
        from engine.catalog.ranking import ranking

        return ranking(self.shelf.corpus, self.theme)

    def extend(self, numbers: Numbers, scores: Array) -> None:
        """List, after the members, the rest of the theme's ranking of the collection."""
        past = ~np.isin(numbers, self.theme.members) & (scores > 0)
        self._scores = np.concatenate([self.theme.scores, scores[past]])
        self.values = np.concatenate([self.theme.members, numbers[past]])

    def position_of(self, number: int | None) -> int | None:
        found = np.flatnonzero(self.values == (-1 if number is None else number))
        return int(found[0]) if len(found) else None

    @property
    def sorts(self) -> list[str]:
        return ["year", "title"]

    def identify(self, position: int) -> Hashable:
        return int(self.values[position])

    def place(self, cursor: int, view: Array) -> str:
        size = len(self.theme.members)
        members = size if len(view) == len(self.values) else np.count_nonzero(view < size)
        if view[cursor] < size:
            return f"{min(cursor + 1, members):,} of {members:,}"
        return f"{max(cursor + 1 - members, 1):,} of {len(view) - members:,} past the cutoff"

    def fetch(self, positions: list[int]) -> list[Sequence[Cell]]:
        numbers = self.values[positions]
        records, probabilities = self.shelf.corpus, self.theme.probabilities
        now = self.shelf.snapshot
        codes = now.seen.codes()[numbers] if now.is_reviewed else np.zeros_like(numbers)
        facts = records.headlines(numbers), codes, records.flags(numbers)
        rows: list[Sequence[Cell]] = []
        for at, number, headline, decision, flags in zip(positions, numbers.tolist(), *facts, strict=True):
            member = at < len(self.theme.members)
            title = headline.title[:WIDEST] or first_words(records.get(number))
            rows.append(
                [
                    mark(decision),
                    f"{self._scores[at]:.1f}",
                    f"{probabilities[at]:.2f}" if probabilities is not None and member else "",
                    self._standing(at, number),
                    str(headline.year or ""),
                    Text.assemble(
                        styled("+ ", "good") if number in self._came else "",
                        *(styled(f"({name}) ", "warning") for name, up in flags._asdict().items() if up),
                        plain(title) if member else styled(title, "quiet"),
                    ),
                    _in_context(records.get(number), partial(self.behind.passages, number))
                    if self.behind
                    else "",
                ]
            )
        return rows

    def matching(self, text: str) -> Array:
        return np.flatnonzero(self.shelf.having_words(self.values, text))

    def ordered(self, positions: Array, sort: str) -> Array:
        """Members stay ahead of the records past the cutoff."""
        records, numbers = self.shelf.corpus, self.values[positions]
        if sort == "year":
            keys = -records.years[numbers]
        else:
            parts = np.array_split(numbers, len(numbers) // _READ_AT_ONCE + 1)
            titles = [
                line.title[:_SORTED_BY].casefold() for part in parts for line in records.headlines(part)
            ]
            keys = np.array(titles, f"U{_SORTED_BY}")
        return positions[np.lexsort((keys, positions >= len(self.theme.members)))]

    def _standing(self, position: int, number: int) -> Cell:
        if number in self._locked:
            return styled("lock", "marked")
        if position < self.theme.core:
            return "core"
        return styled("near", "accent") if position < len(self.theme.members) else styled("past", "quiet")


class DocumentsPane(ListPane):
    rows: DocumentRows

    def __init__(self, send: Send) -> None:
        super().__init__("documents", send)
        self._wanted: int | None = None  # a record past the cutoff that the cursor is to return to

    def follow(self, state: State, before: State | None) -> None:
        theme, record = state.behind.theme if state.behind else state.shown or _NOTHING, state.place.record
        same_list = before is not None and state.follows(before) and state.behind is before.behind
        if self.marks and not state.marked_records:
            self.clear_marks()
        if not (same_list and _is_unchanged(theme, self.rows.theme)):
            if same_list and record in self.rows.theme.members and record not in theme.members:
                record = None  # the cursor stays where it is, and does not follow the record out
            self._list(DocumentRows(state, theme), record, same_list)
        elif state.shelf is not self.rows.shelf:
            self.rows.shelf, self.rows.theme = state.shelf, theme
            self.reload()
        elif record != self.current and (at := self.rows.position_of(record)) is not None:
            self.point_at(at)
        if state.place.pane in ("documents", "reader") and not self.rows.whole:
            self.rows.whole = True
            self.work_out(self.rows.ranking, self._extend)

    def pointed(self) -> Message:
        record = None if self.current is None else int(self.current)
        return RecordPointed(record, tuple(map(int, self.marks.values())), self.filter)

    def _list(self, rows: DocumentRows, record: int | None, keep: bool) -> None:
        theme, at = rows.theme, rows.position_of(record)
        self._wanted = record if at is None else None
        title, note = "4 Documents", with_keys("{table.choose} reads")
        if rows.behind:
            title, note = f"{title} with {rows.behind.name}", note + with_keys(" · {screen.back} goes back")
        elif theme.cutoff is not None:
            note = (
                f"{theme.core:,} core · {len(theme.members) - theme.core:,} near · cutoff {theme.cutoff:.1f}"
            )
        self.label(f"{title} · closest first" if theme.kind == "grown" else title, note)
        self.show(rows, keep=keep, at=at)

    def _extend(self, ranking: tuple[Numbers, Array]) -> None:
        self.rows.extend(*ranking)
        self.rearrange(self.rows.position_of(self._wanted))
        self.changed()


def _is_unchanged(theme: Theme, earlier: Theme) -> bool:
    return theme is earlier or (
        theme.terms == earlier.terms and np.array_equal(theme.members, earlier.members)
    )


def _in_context(record: Record, find: Callable[[], Sequence[Passage]]) -> Text:
    from engine.labels.excerpts import excerpt
    from thematic_tui.widgets.reader import is_long

    if is_long(record):
        return styled(with_keys("a long text: {table.choose} finds the passage"), "quiet")
    if not (passages := find()):
        return Text()
    passage = min(passages, key=lambda passage: [*_PREFERRED, passage.field].index(passage.field))
    before, found, _ = excerpt(record, passage, _LEAD_IN)
    after = excerpt(record, passage, _RUN_ON)[2]
    source = "" if passage.field in _PREFERRED else f"{passage.field.replace('mesh', 'MeSH')}: "
    return Text.assemble(styled(source, "quiet"), plain(before), styled(found, "label"), plain(after))

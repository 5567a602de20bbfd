"""The queue of near matches: two records side by side, and a key to join them or keep them apart."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from engine.jobs import Job
from engine.project import Project
from engine.records import Record
from engine.services.duplicates import Duplicates
from thematic_tui.colours import style, styled
from thematic_tui.keys import bindings, with_keys
from thematic_tui.screens.base import BaseScreen
from thematic_tui.text import one_line
from thematic_tui.widgets.rows import Cell, Column, Rows
from thematic_tui.widgets.table import Table
from thematic_tui.widgets.text_view import TextView

Pair = tuple[int, int]
_WORD = re.compile(r"\w+")
_COLUMNS = (Column("title"), Column("what they share"))
_EMPTY = "No near matches are waiting. Records that surely repeat a paper were joined on import."


class DuplicatesScreen(BaseScreen[None]):
    BINDINGS = bindings("duplicates")
    DEFAULT_CSS = """
    DuplicatesScreen > Table { height: 1fr; min-height: 6; }
    DuplicatesScreen > Horizontal { height: 3fr; }
    DuplicatesScreen > Horizontal > TextView { width: 1fr; height: 100%; }
    """
    HELP = """Records with the same PMID, the same DOI, or the same title, year and first author are joined \
on import. These pairs only look alike, so they stay two records until you say otherwise. Words that the \
other record lacks are marked.

# Joining
A joined record takes the best of each field, and keeps both ids, every source and your decisions. Each \
answer is saved at once, and any join can be split again."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._records, self._service = project.records, Duplicates(project)
        self._pairs: list[Pair] = []
        self._steps: list[
            tuple[list[Pair], Pair, Callable[[], object]]
        ] = []  # the queue before, and the undoing
        self.table = Table("Near matches", Rows(_COLUMNS, [], empty="Looking…"), on_move=self._compare)
        self.table.note = with_keys("{screen.back} goes back")
        self.sides = TextView(), TextView()

    def body(self) -> ComposeResult:
        yield self.table
        yield Horizontal(*self.sides)

    def on_mount(self) -> None:
        self.run_job("Looking for near matches", self._service.waiting, self._list)

    def action_same(self) -> None:
        if pair := self.table.current:
            self._joined(pair, self._service.join(*pair)[1:])

    def action_all_same(self) -> None:
        if pair := self.table.current:
            service, pairs = self._service, self._pairs

            def join(job: Job) -> list[int]:
                return service.join_all(service.with_reason(pairs, service.describe(pair).reason), job)

            self.run_job("Joining", join, partial(self._joined, pair))

    def _joined(self, pair: Pair, gone: Sequence[int]) -> None:
        self._steps.append((self._pairs, pair, partial(self._service.unjoin, *gone)))
        # Pairs with a record that is gone now concern the one that it is part of.
        kept = dict(zip(gone, self._records.numbers_of(self._records.ids(gone)).tolist(), strict=True))
        moved = (sorted(kept.get(number, number) for number in other) for other in self._pairs)
        self._list(list(dict.fromkeys((low, high) for low, high in moved if low != high)))
        self.say("Joined." if len(gone) == 1 else f"Joined {len(gone):,} pairs.")

    def action_different(self) -> None:
        if pair := self.table.current:
            self._service.set_apart(*pair)
            self._steps.append((self._pairs, pair, partial(self._service.set_apart, *pair, apart=False)))
            self._list([other for other in self._pairs if other != pair])
            self.say("Kept as two records.")

    def action_undo(self) -> None:
        if not self._steps:
            self.say("Nothing to undo here. Earlier joins can be split from the list of joins.")
            return
        pairs, pair, take_back = self._steps[-1]
        take_back()
        self._steps.pop()
        self._list(pairs, pairs.index(pair))

    def action_joins(self) -> None:
        numbers = self._service.joined()
        titles = [headline.title for headline in self._records.headlines(numbers)]
        if numbers:
            self.choose(
                "Joined records",
                list(zip(titles, numbers, strict=True)),
                self._offer_rows,
                hint="{table.choose} lists what can be split off",
            )
        else:
            self.say("No records were joined, but for exact copies.")

    def _offer_rows(self, number: int) -> None:
        def split(row: int) -> None:
            work = partial(self._service.split, number, row)
            self._steps.clear()
            self.run_job(
                "Splitting",
                work,
                lambda parted: self.say(f"{self._records.ids([parted])[0]} is a record of its own again."),
            )

        first, *others = self._records.sources(number)
        options = [(f"{row.name}, by {row.joined_by}: {row.record.title}", row.row) for row in others]
        self.choose(
            f"Split from the record in {first.name}", options, split, hint="{table.choose} splits it off"
        )

    def _list(self, pairs: list[Pair], at: int | None = None) -> None:
        self._pairs = pairs
        self.table.show(Rows(_COLUMNS, pairs, self._cells, empty=_EMPTY), keep=True, at=at)
        self._compare(self.table.current)

    def _cells(self, pair: Pair) -> list[Cell]:
        match = self._service.describe(pair)
        return [match.one.title, styled(match.reason, "quiet")]

    def _compare(self, pair: Pair | None) -> None:
        records = [self._records.get(number) for number in pair or ()]
        for side, view in enumerate(self.sides):
            if pair:
                names = dict.fromkeys(origin.name for origin in self._records.sources(pair[side]))
                view.title = ", ".join(names)
                view.show(_marked(records[side], records[1 - side]))
            else:
                view.title = ""
                view.show(Text())


def _marked(record: Record, other: Record) -> Text:
    """A record's fields, with the words marked that the other's same field lacks."""
    lines = []
    for (name, value), (_, compared) in zip(_fields(record), _fields(other), strict=True):
        line = Text(one_line(value), style("heading") if name == "title" else "")
        known = set(_WORD.findall(compared.casefold()))
        for word in _WORD.finditer(line.plain) if compared else ():
            if word[0].casefold() not in known:
                line.stylize(style("label"), *word.span())
        if value:
            lines.append(
                line if name in ("title", "abstract") else Text.assemble(styled(f"{name:8}", "quiet"), line)
            )
    return Text("\n").join(lines)


def _fields(record: Record) -> list[tuple[str, str]]:
    forms = {"volume": "{}", "issue": "({})", "pages": ":{}"}
    place = "".join(form.format(record.extra[part]) for part, form in forms.items() if part in record.extra)
    return [
        ("title", record.title),
        ("authors", "; ".join(record.authors[:4]) + "; …" * (len(record.authors) > 4)),
        ("year", str(record.year or "")),
        ("in", f"{record.journal} {place}".strip()),
        ("PMID", record.pmid),
        ("DOI", record.doi),
        ("abstract", record.abstract[:5000]),
    ]

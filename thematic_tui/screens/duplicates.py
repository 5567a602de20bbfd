"""The queue of near matches: two records side by side, and a key to join them or keep them apart."""

import re
from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult

from engine.corpus import near
from engine.corpus.corpus import Corpus
from engine.corpus.joins import Pair, joined_records
from engine.errors import ThematicError
from engine.jobs import Job
from engine.project import Project
from engine.records import Record
from thematic_tui.colours import style, styled
from thematic_tui.keys import bindings, with_keys
from thematic_tui.screens.base import BaseScreen
from thematic_tui.text import one_line
from thematic_tui.widgets.canvas import SideBySide
from thematic_tui.widgets.rows import Cell, ListColumn, ListRows
from thematic_tui.widgets.table import Table
from thematic_tui.widgets.text_view import TextView

_WORD = re.compile(r"\w+")
_COLUMNS = (ListColumn("title"), ListColumn("what differs"), ListColumn("why it waits", needs=150))
_AUTHORS_SHOWN = 8
_EMPTY = "No near matches are waiting. Records that surely repeat a paper were joined on import."


class DuplicatesScreen(BaseScreen[None]):
    BINDINGS = bindings("duplicates")
    DEFAULT_CSS = """
    DuplicatesScreen > Table { height: 1fr; min-height: 6; }
    DuplicatesScreen > SideBySide { height: 3fr; }
    DuplicatesScreen > SideBySide > TextView { width: 1fr; height: 100%; }
    """
    HELP = """Records are joined on import if they have the same PMID or DOI, or if their fields \
together leave no doubt. These pairs only look alike, so they stay two records until you say otherwise. The \
list names the fields that differ, and below it the words that the other record lacks are marked.

# Joining
A joined record takes the best of each field, and keeps both ids, every source and your decisions. Each \
answer is saved at once, and any join can be split again."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self._corpus = project, project.snapshot.corpus
        self._pairs: list[Pair] = []
        self._answered: list[Pair] = []  # where the cursor was at each step that can be undone
        self.table = Table("Near matches", ListRows(_COLUMNS, [], empty="Looking…"), on_move=self._compare)
        self.sides = TextView(), TextView()

    def body(self) -> ComposeResult:
        yield self.table
        yield SideBySide(*self.sides)

    def on_mount(self) -> None:
        self._change("Looking for near matches", lambda: "")

    def action_same(self) -> None:
        def join(pair: Pair) -> str:
            self._project.join(*self._corpus.ids(pair))
            return "Joined."

        self._answer(join)

    def action_all_same(self) -> None:
        def join_all(pair: Pair) -> str:
            reason = near.describe(self._corpus, pair).reason
            matches = (near.describe(self._corpus, other) for other in self._pairs)
            gone = self._project.join_all((m.one.id, m.other.id) for m in matches if m.reason == reason)
            if not gone:
                raise ThematicError("Pairs whose PMIDs or DOIs differ are joined only one at a time.")
            return f"Pairs joined: {len(gone):,}."

        self._answer(join_all)

    def action_different(self) -> None:
        def set_apart(pair: Pair) -> str:
            self._project.set_apart(*self._corpus.ids(pair))
            return "Kept as two records."

        self._answer(set_apart)

    def action_undo(self) -> None:
        if self._answered:
            self._change("Undoing", lambda: f"Undone: {self._project.undo()}.", self._answered.pop())
        else:
            self.say("Nothing to undo here. Earlier joins can be split from the list of joins.")

    def action_joins(self) -> None:
        numbers = joined_records(self._corpus)
        titles = [headline.title for headline in self._corpus.headlines(numbers)]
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
        def split(row: int) -> str:
            parted = self._project.split(self._corpus.get(number).id, row)
            self._answered.clear()
            return f"{parted} is a record of its own again."

        first, *others = self._corpus.origins(number)
        self.choose(
            f"Split from the record in {first.name}",
            [(f"{row.name}, by {row.joined_by}: {row.record.title}", row.row) for row in others],
            lambda row: self._change("Splitting", lambda: split(row)),
            hint="{table.choose} splits it off",
        )

    def _answer(self, save: Callable[[Pair], str]) -> None:
        def answer() -> str:
            message = save(pair)
            self._answered.append(pair)
            return message

        if pair := self.table.current:
            self._change("Saving", answer)

    def _change(self, stage: str, change: Callable[[], str], go_to: Pair | None = None) -> None:
        """Make a change in a worker, then list the queue as it now is and say what the change returned."""

        def work(job: Job) -> tuple[str, Corpus, list[Pair]]:
            message, now = change(), self._project.snapshot
            return message, now.corpus, near.waiting(now.corpus, now.log, job)

        def show(result: tuple[str, Corpus, list[Pair]]) -> None:
            message, self._corpus, self._pairs = result
            at = self._pairs.index(go_to) if go_to in self._pairs else None
            self.table.show(ListRows(_COLUMNS, self._pairs, self._cells, empty=_EMPTY), keep=True, at=at)
            self._compare(self.table.current)
            if message:
                self.say(message)

        self.run_job(stage, work, show, saves=True)

    def _cells(self, pair: Pair) -> list[Cell]:
        match = near.describe(self._corpus, pair)
        return [match.one.title, one_line(match.what_differs), styled(match.reason, "quiet")]

    def _compare(self, pair: Pair | None) -> None:
        self.table.note = with_keys("{screen.back} goes back")
        if not pair:
            for view in self.sides:
                view.title = ""
                view.show(Text())
            return
        match = near.describe(self._corpus, pair)
        # A narrow list leaves out the reason, which the key that joins all like pairs goes by.
        self.table.note = f"{match.reason} · {self.table.note}"
        records = match.one, match.other
        for view, number, record, other in zip(self.sides, pair, records, records[::-1], strict=True):
            view.title = ", ".join(dict.fromkeys(origin.name for origin in self._corpus.origins(number)))
            view.show(_marked(record, other))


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
    authors = record.authors
    if len(authors) > _AUTHORS_SHOWN:
        authors = (*authors[:_AUTHORS_SHOWN], "…")
    return [
        ("title", record.title),
        ("authors", "; ".join(authors)),
        ("year", str(record.year or "")),
        ("in", f"{record.journal} {place}".strip()),
        ("PMID", record.pmid),
        ("DOI", record.doi),
        ("abstract", record.abstract[:5000]),
    ]

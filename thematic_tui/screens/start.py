"""Where bare `thematic` begins when there is no project to open."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from engine.jobs import Job
from engine.project import Project
from engine.store.folder import SUFFIX, is_project
from thematic_tui.colours import styled
from thematic_tui.keys import bindings, with_keys
from thematic_tui.naming import name_for_query, recent_projects
from thematic_tui.screens.base import BaseScreen
from thematic_tui.screens.dialogs import Notice
from thematic_tui.screens.files import FilePicker, shortened
from thematic_tui.text import clean
from thematic_tui.widgets.bars import Bar
from thematic_tui.widgets.rows import ListColumn, ListRows
from thematic_tui.widgets.table import Table
from thematic_tui.widgets.text_view import TextView

if TYPE_CHECKING:
    from engine.sources.eutils import PubMedSearch
    from engine.sources.report import Report


class StartChoice(NamedTuple):
    label: str | Text
    detail: str
    act: Callable[[], object]


class StartScreen(BaseScreen[list[Path]]):
    """Dismissed with the files to import, or with one project."""

    BINDINGS = bindings("start")
    AUTO_FOCUS = "Table"
    HELP = """Thematic finds the themes in a collection of documents. Give it what a database or a reference \
manager exported, in whatever format, or a PubMed query.
# Projects
A project is a folder, NAME.themes, that is made in the working folder. It holds the records, their themes \
and all of your work."""

    def __init__(self) -> None:
        super().__init__()
        here = sorted(path.resolve() for path in Path().glob(f"*{SUFFIX}") if is_project(path))
        self._offers = [self._project_offer(path) for path in dict.fromkeys([*recent_projects(), *here])] + [
            StartChoice(
                "Choose files…", "RIS, PubMed, CSV, BibTeX, Excel, a folder of texts", self.action_files
            ),
            StartChoice("Search PubMed…", "fetch all the records that a query finds", self.action_pubmed),
            StartChoice("Try the demo", "about 2,000 fictional HIV/AIDS records", self.action_demo),
        ]
        self.table = Table("Start", on_choose=lambda offer: offer.act())
        self._offer(self._offers)
        self.table.note = with_keys("{table.choose} chooses")
        self.details = TextView("PubMed")
        self.details.display = False

    def body(self) -> ComposeResult:
        yield Bar(Text.assemble(styled("Thematic", "title"), " · the themes in a collection of documents"))
        yield self.details
        yield self.table

    def action_files(self) -> None:
        self.open(FilePicker(Path.cwd()), self.dismiss)

    def action_demo(self) -> None:
        from sample_data import SAMPLE

        self.dismiss([SAMPLE])

    def action_pubmed(self, query: str = "") -> None:
        hint = "As you would type it in PubMed: zidovudine[tiab] AND 1987:1995[dp]. It is sent to NCBI."
        self.ask("PubMed query", self._search, value=query, hint=hint)

    def go_back(self) -> None:
        if self.details.display:
            self.details.display = False
            self._offer(self._offers)

    def _offer(self, offers: list[StartChoice]) -> None:
        columns = ListColumn("", 26), ListColumn("")
        self.table.show(ListRows(columns, offers, lambda offer: [offer.label, styled(offer.detail, "quiet")]))

    def _project_offer(self, path: Path) -> StartChoice:
        changed = max(part.stat().st_mtime for part in (path, *path.glob("*.sqlite")))
        detail = f"{time.strftime('%Y-%m-%d', time.localtime(changed))}  {shortened(path.parent)}"
        return StartChoice(
            styled(path.name.removesuffix(SUFFIX), "accent"), detail, partial(self.dismiss, [path])
        )

    def _search(self, query: str) -> None:
        from engine.corpus.fetching import preview

        if query:
            self.run_job("Searching PubMed", partial(preview, query), partial(self._confirm, query))

    def _confirm(self, query: str, found: PubMedSearch) -> None:
        lines = [f"PubMed read the query as: {found.translation}", *found.warnings]
        lines += ["", f"Records found: {found.total:,}."]
        self.details.show(Text(clean("\n".join(lines))))
        self.details.display = True
        fetch = StartChoice(
            f"Fetch all {found.total:,}", f"into {shortened(Path.cwd())}", partial(self._fetch, query)
        )
        change = StartChoice("Change the query…", query, partial(self.action_pubmed, query))
        self._offer([fetch, change] if found.total else [change])

    def _fetch(self, query: str) -> None:
        def fetch(job: Job) -> tuple[Path, Report]:
            project = _project_for(query)
            return project.folder.path, project.fetch(query, job=job)

        def fetched(result: tuple[Path, Report]) -> None:
            path, report = result
            if report.complete:
                self.dismiss([path])
            else:
                notice = Notice("Fetched, with gaps", Text(clean("\n".join(report.lines()))))
                self.app.push_screen(notice, lambda _: self.dismiss([path]))

        self.run_job("PubMed", fetch, fetched)


def _project_for(query: str) -> Project:
    """A new project, or the one that this query made or began. Other queries may ask for the same name."""
    from engine.corpus.fetching import earlier_queries

    for number in count(1):
        path = Path(name_for_query(query) + (f"-{number}" if number > 1 else "") + SUFFIX)
        if not path.exists():
            break
        if is_project(path):
            project = Project.open(path)
            corpus = project.snapshot.corpus
            if not corpus.capacity or " ".join(query.split()) in earlier_queries(corpus):
                return project
    return Project.open(path, create=True)

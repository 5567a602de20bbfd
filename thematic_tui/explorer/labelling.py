"""The focus selector, the views of the Terms pane, and the way from a label down to its passages."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Numbers
from engine.errors import ThematicError
from engine.index.notation import mark_terms
from engine.labels.model import Label, Passage, Use
from engine.services.edits import keep_members
from thematic_tui.explorer.panes import DIFFERENCES, LABELS, RAW, TERMS, Panes
from thematic_tui.explorer.passage_rows import PassageRows
from thematic_tui.explorer.status import counted
from thematic_tui.explorer.term_rows import Entry
from thematic_tui.keys import with_keys
from thematic_tui.widgets.reader import term_passages

Finder = Callable[[int], Sequence[Passage]]


class Labelling(Panes):
    def action_next_focus(self) -> None:
        self._turn_focus(1)

    def action_previous_focus(self) -> None:
        self._turn_focus(-1)

    def action_raw_terms(self) -> None:
        self._switch_view(RAW)

    def action_labels(self) -> None:
        self._switch_view(LABELS)

    def action_differences(self) -> None:
        self._switch_view(DIFFERENCES)

    def action_matrix(self) -> None:
        from thematic_tui.screens.matrix import MatrixScreen

        self.catalog.require_built()
        built = [level.name for level in self.catalog.levels()]
        level = self.level if self.level in built else built[0]

        def go(chosen: tuple[str, str, str | None]) -> None:
            theme_id, focus, label = chosen
            self.jump(level, theme_id)
            self.choose_focus(focus)
            if label:
                self._list_label(label, None)

        self.open(MatrixScreen(self.project, self.catalog, level, self.focus_name, self.place.theme_id), go)

    def open_entry(self, entry: Entry) -> None:
        if entry.label:
            self._ask_for_use(entry.label)
        elif entry.terms:
            self._list_term(entry)

    def _turn_focus(self, step: int) -> None:
        foci = self.header.foci
        self.choose_focus(foci[(foci.index(self.focus_name) + step) % len(foci)])

    def _switch_view(self, view: str) -> None:
        self.term_view = TERMS if self.term_view == view and self.terms.display else view
        self.show_terms()
        if not self.terms.display or view == LABELS == self.term_view:
            self.go_to_pane(self.terms)

    def _ask_for_use(self, label: Label) -> None:
        uses = [
            (f"{words}: {counted(count, 'record')}", (use,))
            for words, count, use in (
                ("Any mention", label.documents, None),
                ("Therapeutic use, or drug therapy", label.therapy, Use.THERAPY),
                ("Adverse effects, or chemically induced", label.adverse, Use.ADVERSE),
            )
            if count
        ]
        if len(uses) == 1:
            self._list_label(label.label, None)
        else:
            hint = "By MeSH qualifiers. A mention is not a cause"
            self.choose(label.label, uses, lambda use: self._list_label(label.label, *use), hint=hint)

    def _list_label(self, label: str, use: Use | None) -> None:
        labelling, focus, members = self.project.labelling, self.focus_name, self.theme.members
        name = label + {None: "", Use.THERAPY: " (therapy)", Use.ADVERSE: " (adverse)"}[use]
        self._list_behind(
            name,
            lambda: labelling.records_with(focus, label, members, use),
            lambda number: labelling.passages(number, focus, label),
        )

    def _list_term(self, entry: Entry) -> None:
        project = self.project

        def find(number: int) -> list[Passage]:
            record = project.records.get(number)
            found = [
                Passage(field, 0, *span, entry.text)
                for field in ("title", "abstract")
                for span in mark_terms(getattr(record, field), entry.terms)
            ]
            headings = term_passages(record, entry.terms)
            return found + [
                Passage(field, getattr(record, field).index(heading), 0, len(heading), entry.text)
                for field in ("mesh", "keywords")
                for heading in headings[field]
            ]

        self._list_behind(
            entry.text, lambda: np.concatenate([*map(project.indexing.records_with, entry.terms)]), find
        )

    def _list_behind(self, name: str, records: Callable[[], Numbers], find: Finder) -> None:
        theme = self.theme

        def gather(_job: object) -> PassageRows:
            having = keep_members(theme, np.isin(theme.members, records()))
            if not len(having.members):
                raise ThematicError(f"None of these records has {name}.")
            find(int(having.members[0]))  # the first use may load a matcher
            return PassageRows(self.project, replace(having, id="", name=f"{theme.name} with {name}"), find)

        def show(rows: PassageRows) -> None:
            if self.shown and self.shown.id == theme.id:
                self.show_documents(rows, f"4 Documents with {name}")
                self.documents.note = with_keys("{table.choose} reads · {screen.back} goes back")
                self.go_to_pane(self.documents)

        self.run_job(f"Finding {name}", gather, show, lane="behind", replace=True)

"""The Terms pane's rows: folded or raw terms, a focus's labels, or the differences within a cluster."""

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from rich.text import Text

from engine.labels.model import NO_SUPPORT, Label
from engine.themes.model import Term, Theme
from engine.themes.spellings import fold
from thematic_tui.colours import styled
from thematic_tui.keys import key_for
from thematic_tui.text import plain
from thematic_tui.widgets.charts import bar
from thematic_tui.widgets.rows import NEVER, Cell, ListColumn, ListRows

_BAR = 6
_APART_SHOWN = 24  # shared out among the themes
_NO_TERMS = "No term sets these records apart from the rest."


class TermEntry(NamedTuple):
    text: str
    terms: tuple[str, ...] = ()  # in the paper's notation; none for a label or a heading
    alpha: float = 0
    weight: float = 0
    where: str = ""
    share: float = 0
    label: Label | None = None


class EntryRows(ListRows[TermEntry]):
    def identify(self, position: int) -> Hashable:
        return self.values[position].text


def folded(terms: Sequence[Term]) -> list[TermEntry]:
    """Only a term that is not in the text says where it is."""
    return [
        TermEntry(
            concept.label,
            tuple(term.term for term in concept.terms),
            concept.alpha,
            concept.weight,
            "" if "text" in concept.where else concept.where,
            concept.share,
        )
        for concept in fold(terms)
    ]


def term_rows(theme: Theme, *, raw: bool, came: Collection[str] = ()) -> EntryRows:
    """`came` holds the terms that the last steering step brought."""
    entries = (
        [TermEntry(t.term, (t.term,), t.alpha, t.weight, share=t.share) for t in theme.terms]
        if raw
        else folded(theme.terms)
    )
    highest = max([1e-9, *(entry.alpha for entry in entries)])
    has_shares = any(entry.share for entry in entries)  # builds from before they were kept have none
    pinned = set(theme.recipe.get("pin", ()))

    def cells(entry: TermEntry) -> list[Cell]:
        text = Text.assemble(
            styled("+ ", "good") if all(term in came for term in entry.terms) else "",
            plain(entry.text),
            styled(f" ({entry.where})", "quiet") if entry.where else "",
            "" if pinned.isdisjoint(entry.terms) else styled(" (pinned)", "marked"),
        )
        figures = f"{entry.alpha:.2f}", f"{entry.weight:.2f}"
        strength = styled(bar(entry.share if has_shares else entry.alpha / highest, _BAR), "accent")
        return [*figures, text, f"{entry.share:.0%}", strength]

    columns = [
        ListColumn("alpha", max(len(f"{highest:.2f}"), 6), right=True),
        ListColumn("weight", 6, right=True, key=lambda entry: entry.weight),
        ListColumn("term", key=lambda entry: entry.text.casefold()),
        ListColumn("share", 5, True, lambda entry: entry.share, needs=0 if has_shares else NEVER),
        ListColumn("", _BAR, needs=70),
    ]
    return EntryRows(columns, entries, cells, empty=_NO_TERMS)


def label_rows(labels: Sequence[Label], focus: str) -> EntryRows:
    uses = 0 if any(label.therapy or label.adverse for label in labels) else NEVER

    def cells(entry: TermEntry) -> list[Cell]:
        label = entry.label
        assert label
        return [
            label.label,
            f"{label.score:.{1 if label.score >= 10 else 2}f}",
            f"{label.documents:,}",
            f"{label.share:.0%}",
            f"×{label.lift:.{0 if label.lift >= 10 else 1}f}",
            styled(str(label.therapy or ""), "good"),
            styled(str(label.adverse or ""), "bad"),
        ]

    columns = [
        ListColumn("label"),
        ListColumn("score", 5, right=True),
        ListColumn("count", 5, right=True, key=lambda entry: entry.label.documents),
        ListColumn("share", 5, right=True),
        ListColumn("lift", 5, right=True, key=lambda entry: entry.label.lift),
        ListColumn("use", max([3, *(len(str(label.therapy)) for label in labels)]), right=True, needs=uses),
        ListColumn("harm", 4, right=True, needs=uses),
    ]
    entries = [TermEntry(label.label, label=label) for label in labels]
    return EntryRows(
        columns,
        entries,
        cells,
        empty=f"{focus}: {NO_SUPPORT} in these records. {key_for('table.sort')} lists the commonest.",
    )


def difference_rows(themes: Sequence[Theme]) -> EntryRows:
    from engine.themes.explanation import differences

    entries = []
    if len(themes) > 1:
        found = differences(themes)
        entries = [TermEntry("Shared by most", where="" if found.shared else "none"), *folded(found.shared)]
        for theme in themes:
            apart = folded(found.apart[theme.id])[: max(_APART_SHOWN // len(themes), 3)]
            entries += [TermEntry(f"Only in {theme.name}", where="" if apart else "none"), *apart]

    def cells(entry: TermEntry) -> list[Cell]:
        if not entry.terms:
            return [styled(f"{entry.text}: {entry.where}", "heading"), "", ""]
        return [f"  {entry.text}", f"{entry.alpha:.1f}", f"{entry.weight:.2f}"]

    columns = [ListColumn("term"), ListColumn("alpha", 7, right=True), ListColumn("weight", 6, right=True)]
    return EntryRows(columns, entries, cells, empty="Go to a group or cluster of two or more themes.")


def waiting_rows(message: str) -> EntryRows:
    return EntryRows([ListColumn("")], [], empty=message)

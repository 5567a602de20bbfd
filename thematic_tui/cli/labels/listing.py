"""`labels`."""

from enum import StrEnum
from typing import Annotated

import typer

from engine.catalog.labelling import Labelling
from engine.errors import ThematicError
from engine.labels.excerpts import excerpt
from engine.labels.model import GENERAL, NO_SUPPORT, Label
from engine.levels.model import THEMES
from thematic_tui.cli.common import print_json, print_table, say
from thematic_tui.cli.labels.opening import labelling_of
from thematic_tui.cli.options import Commands, JsonOption, Opened, WithinOption

app = Commands()


class LabelOrder(StrEnum):
    SCORE = "score"
    COUNT = "count"


_MEASURES = ("score", "records", "share", "lift")
_USES = ("therapy", "adverse")


@app.command()
def labels(
    theme_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="A theme, a cluster, `rest` or `all`.")
    ] = None,
    focus: Annotated[
        str | None, typer.Option("--focus", "-f", metavar="NAME", help="General, if none.")
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="With an ID, the passages behind this label. Without, its themes."),
    ] = None,
    level: Annotated[
        str, typer.Option(metavar="NAME", help="The level whose themes --label lists.")
    ] = THEMES,
    top: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The first N. 20 labels by default.")
    ] = None,
    sort: Annotated[
        LabelOrder, typer.Option(help="By equation 1, or the commonest first.")
    ] = LabelOrder.SCORE,
    within: WithinOption = None,
    *,
    project: Opened,
    as_json: JsonOption = False,
) -> None:
    """Print a theme's labels, the passages behind one, or the themes that go with one."""
    if theme_id is None and label is None:
        raise ThematicError("Give a theme's id, or --label to ask which themes go with a label.")
    within = within or project.snapshot.catalog.owner(theme_id or "").id
    labelling = labelling_of(project, within, focus if label else focus or GENERAL, level)
    if theme_id and label:
        _print_passages(labelling, theme_id, *labelling.find(label, focus), top, as_json)
    elif label:
        _print_themes(labelling, label, focus, level, top, sort, as_json)
    elif theme_id:
        members = labelling.catalog.theme(theme_id).members
        found = labelling.labels(
            members, focus or GENERAL, 20 if top is None else top, sort == LabelOrder.COUNT
        )
        if as_json:
            print_json([each._asdict() for each in found])
        elif found:
            _print_labels(("label",), [((each.label,), each) for each in found])
        if not found and top != 0:
            say(f"{theme_id}: {NO_SUPPORT} under {labelling.focus(focus or GENERAL).name}.")


def _print_labels(headers: tuple[str, ...], rows: list[tuple[tuple[object, ...], Label]]) -> None:
    """The counts of MeSH qualifiers get columns only where there are any."""
    uses = _USES if any(label.therapy or label.adverse for _, label in rows) else ()
    print_table(
        (*headers, *_MEASURES, *uses),
        ((*first, *label[1 : 1 + len(_MEASURES) + len(uses)]) for first, label in rows),
    )


def _print_themes(
    labelling: Labelling,
    label: str,
    focus: str | None,
    level: str,
    top: int | None,
    sort: LabelOrder,
    as_json: bool,
) -> None:
    found = labelling.themes_for(label, focus, level)
    themes = sorted(found.themes, key=lambda pair: -pair[1].documents if sort == LabelOrder.COUNT else 0)[
        :top
    ]
    verdict = "" if found.themes else " It stands out in no theme."
    say(f"{found.label} ({found.focus}). Records that have it: {found.documents:,}.{verdict}")
    if as_json:
        print_json(
            [{"id": row.id, "name": row.name, "size": row.size, **each._asdict()} for row, each in themes]
        )
    elif themes:
        _print_labels(("id", "name", "size"), [((row.id, row.name, row.size), each) for row, each in themes])


def _print_passages(
    labelling: Labelling, theme_id: str, focus: str, label: str, top: int | None, as_json: bool
) -> None:
    numbers = labelling.records_with(focus, label, labelling.catalog.theme(theme_id).members)
    say(f"{label} ({focus}). Records of {theme_id} that have it: {len(numbers):,}.")
    rows = []
    for number in numbers[:top].tolist():
        record = labelling.catalog.corpus.get(number)
        passage = next(iter(labelling.passages(number, focus, label)), None)
        shown = (
            "{}«{}»{}".format(*excerpt(record, passage)) if passage else record.title or record.abstract[:100]
        )
        rows.append((record.id, record.year, passage.field if passage else focus, shown))
    headers = ("id", "year", "field", "passage")
    if as_json:
        print_json([dict(zip(headers, row, strict=True)) for row in rows])
    elif rows:
        print_table(headers, rows)

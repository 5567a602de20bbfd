"""`why` and `senses` explain a record or a term by the themes."""

from itertools import accumulate
from typing import Annotated, Any

import typer

from engine.catalog import searching
from engine.themes.model import Summary
from thematic_tui.cli import printing
from thematic_tui.cli.common import print_json, print_table, say
from thematic_tui.cli.options import Commands, JsonOption, Opened
from thematic_tui.text import one_line

app = Commands()

_RECORD_HELP = "A record's id, PMID or DOI."


@app.command()
def why(
    project: Opened,
    record_id: Annotated[str, typer.Argument(metavar="RECORD", help=_RECORD_HELP)],
    theme_id: Annotated[
        str | None, typer.Argument(metavar="[THEME]", help="Any theme. By default, the record's first.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show how a record's terms add up against a theme's cutoff, and its other themes."""
    catalog = project.snapshot.catalog
    number = catalog.corpus.number_of(record_id)
    theme = searching.first_theme(catalog, number) if theme_id is None else catalog.theme(theme_id)
    found, record = searching.why(catalog, number, theme), catalog.corpus.get(number)
    if as_json:
        others = [{"id": row.id, "name": row.name, "core": core} for row, core in found.others]
        terms = {part: printing.terms_json(getattr(found, part)) for part in ("matching", "missing")}
        return print_json({"id": record.id, "theme": theme.id, **found._asdict(), **terms, "others": others})
    print(
        one_line(f"{record.id}  {record.title}"),
        one_line(f"{theme.id}  {theme.name}"),
        found.verdict,
        sep="\n",
    )
    if found.matching:
        print()
        sums = list(accumulate(term.weight for term in found.matching))
        passing = next((total for total in sums if theme.cutoff is not None and total > theme.cutoff), None)
        rows = (
            (term.weight, total, f"{term.text}  ← passes the cutoff" if total == passing else term.text)
            for term, total in zip(found.matching, sums, strict=True)
        )
        print_table(("weight", "sum", "term"), rows)
    if found.missing:
        print(one_line(f"It lacks: {', '.join(term.text for term in found.missing[:5])}"))
    print("\nIt is in no other theme." if not found.others else "\nIts other themes:")
    _print_themes([row for row, _ in found.others], member=["core" if c else "near" for _, c in found.others])


@app.command()
def senses(
    project: Opened,
    term: Annotated[str, typer.Argument(help="A word or a phrase.")],
    doc: Annotated[
        str | None, typer.Option(metavar="ID", help=f"{_RECORD_HELP} Its sense comes first.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the themes that a term occurs in and, given a record, the one that fits it best."""
    catalog = project.snapshot.catalog
    found = searching.senses(catalog, term, None if doc is None else catalog.corpus.number_of(doc))
    best = found[0] if found and found[0].fit else None
    if as_json:
        print_json(
            [
                {"id": each.theme.id, "name": each.theme.name, "size": each.theme.size, "alpha": each.alpha}
                | {"context": [t.term for t in each.context], "fit": each.fit, "best": each is best}
                for each in found
            ]
        )
    else:
        alphas, fits = [each.alpha for each in found], [each.fit for each in found]
        contexts = [printing.concepts(each.context, 4) for each in found]
        _print_themes([each.theme for each in found], contexts, alpha=alphas, fit=fits)
    if not found:
        say(f"No theme has '{term}' among its terms. `thematic documents --match` searches the records.")
    elif best:
        say(f"Best fit: {best.theme.id} {best.theme.name}")
    elif doc is not None:
        say("None fits: the record has none of these themes' other terms.")


def _print_themes(rows: list[Summary], contexts: list[str] | None = None, **figures: Any) -> None:
    ids, sizes, names = [row.id for row in rows], [row.size for row in rows], [row.name for row in rows]
    printing.print_columns({"id": ids, "records": sizes, **figures, "name": names, "with": contexts or ()})

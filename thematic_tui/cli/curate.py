"""`edit`, `merge`, `undo` and `redo` change themes; `why`, `senses` and `query` explain them."""

from itertools import accumulate
from typing import Annotated, Any

import typer

from engine.errors import ThematicError
from engine.project import Project
from engine.themes.model import Summary
from thematic_tui.cli import printing
from thematic_tui.cli.common import open_project, print_json, print_table, say
from thematic_tui.cli.options import JsonOption, ProjectOption
from thematic_tui.text import one_line

app = typer.Typer()

_RECORD_HELP = "A record's id, PMID or DOI."


@app.command()
def edit(
    theme_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Without it, list all edits.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="A new name. An empty one brings back the first.")] = None,
    note: Annotated[str | None, typer.Option(help="A note. An empty one clears it.")] = None,
    starred: Annotated[
        bool | None, typer.Option("--star/--unstar", help="Mark it as one that matters.")
    ] = None,
    hidden: Annotated[bool | None, typer.Option("--hide/--unhide", help="Leave it out of lists.")] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Remove a grown theme, or split a merged one.")
    ] = False,
    gone: Annotated[
        str | None, typer.Option("--from", metavar="ID", help="Take over the edits of a theme that is gone.")
    ] = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rename, annotate, star, hide or delete a theme. `thematic undo` takes it back."""
    project = open_project(path)
    given = {"name": name, "note": note, "starred": starred, "hidden": hidden}
    fields = {field: value for field, value in given.items() if value is not None}
    if theme_id is None:
        if fields or delete or gone:
            raise ThematicError("Name the theme to edit, as in `thematic edit T1 --star`.")
        return _list_edits(project, as_json)
    theme = project.catalog.theme(theme_id)
    if not (fields or delete or gone):
        raise ThematicError("Say what to change: --name, --note, --star, --hide, --delete or --from.")
    if delete:
        project.curating.delete(theme_id)
        say(f"Deleted {theme.id}. `thematic undo` brings it back.")
        return print_json({"deleted": theme.id}) if as_json else None
    if gone:
        project.curating.move_edits(gone, theme_id)
    project.curating.edit(theme_id, **fields)
    _print_row(project, theme.id, as_json)


@app.command()
def merge(
    theme_ids: Annotated[list[str], typer.Argument(metavar="ID ID...", help="Two or more themes.")],
    name: Annotated[str | None, typer.Option(help="By default it is named from its records.")] = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Merge themes into one, which stands in their place and in My themes."""
    project = open_project(path)
    _print_row(project, project.curating.merge(theme_ids, name).id, as_json)


@app.command()
def undo(path: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Take back the latest edit, merge, grown theme or steering step."""
    _print_step("undo", "undone", open_project(path).curating.undo(), as_json)


@app.command()
def redo(path: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Put back what `thematic undo` took back."""
    _print_step("redo", "redone", open_project(path).curating.redo(), as_json)


@app.command()
def why(
    record_id: Annotated[str, typer.Argument(metavar="RECORD", help=_RECORD_HELP)],
    theme_id: Annotated[
        str | None, typer.Argument(metavar="[THEME]", help="Any theme. By default, the record's first.")
    ] = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how a record's terms add up against a theme's cutoff, and its other themes."""
    project = open_project(path)
    number = project.records.number_of(record_id)
    theme = project.searching.first_theme(number) if theme_id is None else project.catalog.theme(theme_id)
    found, record = project.searching.why(number, theme), project.records.get(number)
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
            (term.weight, total, term.term + "  ← passes the cutoff" * (total == passing))
            for term, total in zip(found.matching, sums, strict=True)
        )
        print_table(("weight", "sum", "term"), rows)
    if found.missing:
        print(one_line(f"It lacks: {', '.join(term.term for term in found.missing[:5])}"))
    print("\nIt is in no other theme." if not found.others else "\nIts other themes:")
    _print_themes([row for row, _ in found.others], member=["core" if c else "near" for _, c in found.others])


@app.command()
def senses(
    term: Annotated[str, typer.Argument(help="A word or a phrase.")],
    doc: Annotated[
        str | None, typer.Option(metavar="ID", help=f"{_RECORD_HELP} Its sense comes first.")
    ] = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the themes that a term occurs in and, given a record, the one that fits it best."""
    project = open_project(path)
    found = project.searching.senses(term, None if doc is None else project.records.number_of(doc))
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


@app.command()
def query(
    theme_id: Annotated[str, typer.Argument(metavar="ID", help="A theme or a cluster.")],
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a theme as a PubMed query, with its precision and recall on this collection."""
    made = open_project(path).searching.pubmed_query(theme_id)
    if as_json:
        return print_json({**made._asdict(), "precision": made.precision, "recall": made.recall})
    print(one_line(made.query))
    say(
        f"Here it finds {made.found:,} records, with {made.right:,} of the theme's {made.members:,}: "
        f"precision {made.precision:.2f}, recall {made.recall:.2f}. All of PubMed will be less precise."
    )


def _print_row(project: Project, theme_id: str, as_json: bool) -> None:
    if as_json:
        print_json(printing.theme_json(project, project.catalog.theme(theme_id)))
    else:
        row = project.catalog.summary(theme_id)
        printing.print_summaries([row], {"note": [row.note]})


def _print_step(verb: str, done: str, step: str | None, as_json: bool) -> None:
    if as_json:
        print_json({done: step})
    else:
        say(f"{done.capitalize()}: {step}." if step else f"There is nothing to {verb}.")


def _print_themes(rows: list[Summary], contexts: list[str] | None = None, **figures: Any) -> None:
    ids, sizes, names = [row.id for row in rows], [row.size for row in rows], [row.name for row in rows]
    printing.print_columns({"id": ids, "records": sizes, **figures, "name": names, "with": contexts or ()})


def _list_edits(project: Project, as_json: bool) -> None:
    rows = [
        {"id": theme_id, "name": name, "starred": edit.starred, "hidden": edit.hidden}
        | {"gone": gone, "note": edit.note}
        for theme_id, name, edit, gone in project.curating.edited()
    ]
    if as_json:
        return print_json(rows)
    if not rows:
        return say("No theme has been edited.")
    cells = {name: [row[name] for row in rows] for name in rows[0]}
    flags = {name: ["yes" if cell else "" for cell in cells[name]] for name in ("starred", "hidden", "gone")}
    printing.print_columns({**cells, **flags})
    if any(cells["gone"]):
        say("Edits return when their theme does. `thematic edit ID --from GONE` moves them to another.")

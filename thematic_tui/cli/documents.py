"""The `documents` command."""

from engine.errors import NoRecordsError
from thematic_tui.cli import printing
from thematic_tui.cli.common import print_json, say
from thematic_tui.cli.options import Commands, JsonOption, Opened
from thematic_tui.cli.selection import Chosen
from thematic_tui.faults import explain

app = Commands()


@app.command()
def documents(project: Opened, selection: Chosen, as_json: JsonOption = False) -> None:
    """List records, best first: a theme's, those that match a query, or all."""
    snapshot = project.snapshot
    catalog = snapshot.catalog
    corpus, (numbers, scores, notes) = catalog.corpus, snapshot.ranked(**selection)
    chosen = selection.get("theme") or ()
    theme = catalog.theme(chosen[0]) if len(chosen) == 1 else None
    if as_json:
        rows = [
            {"id": record_id, "title": title, "year": year, "score": score}
            for (record_id, title, year), score in zip(
                corpus.headlines(numbers), scores.astype(float).round(4).tolist(), strict=True
            )
        ]
        for row, member in zip(rows, printing.memberships(theme, numbers) if theme else (), strict=False):
            row["member"] = member
        print_json(rows)
    else:
        printing.print_documents(corpus, numbers, scores, theme)
    for note in notes:
        say(note)
    if not len(corpus):
        say(explain(NoRecordsError()) or "")
    elif not len(numbers) and selection.get("top") != 0:
        undated = "years" in selection and not corpus.years.any()
        say("No record matches. None in this project has a year." if undated else "No record matches.")

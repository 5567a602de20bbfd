"""`labels`, `matrix`, `compare` and `focus`."""

import typer

from thematic_tui.cli.labels import compare, foci, listing, matrix

app = typer.Typer()
for module in (listing, matrix, compare):
    app.add_typer(module.app)
app.add_typer(foci.app, name="focus")

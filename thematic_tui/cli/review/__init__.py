"""The `review` commands, and `backup`."""

import typer

from thematic_tui.cli.options import Commands
from thematic_tui.cli.review import accounts, files, full_texts, protocol, screening, team

app = Commands()
review = typer.Typer(help="Screen records, alone or in a team.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(review, name="review")
app.command()(team.backup)
for module in (protocol, screening, full_texts, team, accounts, files):
    review.add_typer(module.app)

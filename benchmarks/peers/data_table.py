"""Textual's own table, which the key `n` refills with 70 rows like those of a term table."""

from random import random

from textual.app import App, ComposeResult
from textual.widgets import DataTable


class Refill(App[None]):
    BINDINGS = [("n", "refill")]

    def compose(self) -> ComposeResult:
        yield DataTable()

    def on_mount(self) -> None:
        self.query_one(DataTable).add_columns("alpha", "weight", "term")
        self.action_refill()

    def action_refill(self) -> None:
        rows = ((f"{4000 * random():.2f}", f"{9 * random():.2f}", f"term {random()}") for _ in range(70))
        self.query_one(DataTable).clear().add_rows(rows)


if __name__ == "__main__":
    Refill().run()

"""CSV whose text a spreadsheet will not run as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TextIO

# Text that already has the guard gets another, so that taking one off always gives the text back.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def write_table(file: TextIO, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers stay numbers, None is an empty cell, and text that looks like a formula gets an apostrophe."""
    csv.writer(file).writerows([_guarded(cell) for cell in row] for row in chain([headers], rows))


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

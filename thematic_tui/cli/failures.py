"""Failures as one line on standard error, and an exit status."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from engine.errors import ThematicError


@contextmanager
def failures_as_messages() -> Iterator[None]:
    try:
        yield
    except (ThematicError, OSError) as error:
        from thematic_tui.text import one_line

        print(f"thematic: {one_line(str(error))}", file=sys.stderr)
        raise SystemExit(1) from None

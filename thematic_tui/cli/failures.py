"""Failures as one line on standard error, and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def failures_as_messages() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except Exception as error:
        from thematic_tui.faults import explain, log_fault
        from thematic_tui.text import one_line

        message = explain(error)
        if message is None and os.environ.get("THEMATIC_TRACEBACK"):
            raise
        print(f"thematic: {one_line(message or log_fault(error))}", file=sys.stderr)
        raise SystemExit(70 if message is None else 1) from None

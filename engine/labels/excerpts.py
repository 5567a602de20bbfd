"""A passage with a little of the text around it."""

from engine.labels.model import Passage
from engine.records import Record


def excerpt(record: Record, passage: Passage, reach: int = 50) -> tuple[str, str, str]:
    """The whole words before the passage, the passage, and those after it."""
    value = getattr(record, passage.field)
    text = (value if isinstance(value, str) else value[passage.item]).replace("\n", " ")
    before, after = text[: passage.begin], text[passage.end :]
    if len(before) > reach:
        before = "…" + before[-reach:].partition(" ")[2]
    if len(after) > reach:
        after = after[:reach].rpartition(" ")[0] + "…"
    return before, text[passage.begin : passage.end], after

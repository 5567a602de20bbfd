"""A query as an FTS5 expression in which all of the person's text is quoted."""

from engine.themes.query import Query, Text

_COLUMNS = {"mesh": "keyword"}


def fts_query(query: Query) -> tuple[str, bool]:
    """The expression, and whether it finds the records that do not match: FTS5's NOT takes two sides."""
    if isinstance(query, Text):
        column = query.field and f"{_COLUMNS.get(query.field, query.field)}: "
        text = query.text.encode(errors="replace").decode().replace("\0", " ")
        return f'{column}"{text}"{" *" * query.prefix}', False
    parts = list(map(fts_query, query.operands))
    if query.operator == "NOT":
        return parts[0][0], not parts[0][1]
    # By De Morgan's laws, an OR is an AND with everything turned round.
    turned = query.operator == "OR"
    wanted = " AND ".join(text for text, negated in parts if negated == turned)
    unwanted = " OR ".join(text for text, negated in parts if negated != turned)
    if not wanted:
        return f"({unwanted})", not turned
    return (f"(({wanted}) NOT ({unwanted}))" if unwanted else f"({wanted})"), turned

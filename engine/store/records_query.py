"""What a person types, as an FTS5 query in which all of their text is quoted."""

import re

from engine.errors import ThematicError

_FIELDS = {
    "title": "title",
    "abstract": "abstract",
    "keyword": "keyword",
    "mesh": "keyword",
    "author": "author",
}
_OPERATORS = ("AND", "OR", "NOT")
_DEPTH, _TERMS = 20, 1000
# A word keeps brackets that it both opens and closes, as in poly(A) and (3H)thymidine.
_TOKEN = re.compile(
    rf"""(?:(?P<field>(?i:{"|".join(_FIELDS)})):)?
    (?: "(?P<phrase>[^"]*)"(?P<star>\*)?
      | (?P<word> (?!(?:AND|OR|NOT)\()(?:[^\s()]+(?:\([^\s()]*\)[^\s()]*)* | \([^\s()]*\)(?!AND|OR|NOT)\w[^\s()]*) | AND|OR|NOT )
    ) | (?P<bracket>[()])""",
    re.X,
)


def fts_query(query: str) -> str:
    """Words side by side must all occur. AND, OR, NOT, brackets, "phrases" and a final * work as usual."""
    tokens = _tokens(re.sub("[“”„]", '"', query.encode(errors="replace").decode().replace("\0", " ")))
    if not any(token not in "()" for token in tokens):
        raise ThematicError(f"There is no letter or digit to search for in {query!r}.")
    if len(tokens) > _TERMS:
        raise ThematicError(f"The search has more than {_TERMS:,} terms, which is the limit.")
    if not _balanced(tokens):
        tokens = [token for token in tokens if token not in "()"]
    parts: list[str] = []
    for token in [*tokens, ")"]:
        wants_term = not parts or parts[-1] in (*_OPERATORS, "(")
        if token == "NOT" and parts[-1:] == ["AND"]:
            parts.pop()
        elif token == ")" and parts[-1:] == ["("]:
            raise ThematicError("A pair of brackets in the search has nothing in it.")
        elif token in (*_OPERATORS, ")") and wants_term:
            word = parts[-1] if token == ")" else token
            raise ThematicError(f'{word} needs a term on each side. To search for the word, type "{word}".')
        elif token not in (*_OPERATORS, ")") and not wants_term:
            parts.append("AND")
        parts.append(token)
    return " ".join(parts[:-1])


def _tokens(query: str) -> list[str]:
    tokens = []
    for found in _TOKEN.finditer(query):
        text = found["word"] or found["phrase"] or ""
        if found["bracket"] or found[0] in _OPERATORS:
            tokens.append(found[0])
        elif any(map(str.isalnum, text)):
            field = f"{_FIELDS[found['field'].lower()]}: " if found["field"] else ""
            prefix = " *" if found["star"] or text.endswith("*") else ""
            tokens.append(f'{field}"{text.replace(chr(34), " ")}"{prefix}')
    return tokens


def _balanced(tokens: list[str]) -> bool:
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if depth > _DEPTH:
            raise ThematicError(f"The search has brackets more than {_DEPTH} deep, which is the limit.")
        if depth < 0:
            return False
    return depth == 0

"""Abbreviations that a text defines, as in "Pneumocystis carinii pneumonia (PCP)"."""

import re

_DEFINITION = re.compile(r"\s*[(\[]\s*(\w[\w'-]{1,9}?)s?\s*[)\],;]")
_LAST_CLAUSE = re.compile(r"[^.;:()\[\]]*$")


def long_form(short: str, before: str) -> str:
    """The end of `before` that `short` abbreviates, or nothing.

    This is the test of Schwartz and Hearst (2003): the letters come in order, and the first starts a word.
    """
    letters = [letter for letter in short.lower() if letter.isalpha()]
    clause = _LAST_CLAUSE.search(before[-150:])
    words = clause[0].split()[-min(len(letters) + 5, 2 * len(letters)) :] if clause and letters else []
    text = " ".join(words)
    lowered, at = text.lower(), len(text)
    for place in reversed(range(len(letters))):
        at = lowered.rfind(letters[place], 0, at)
        while place == 0 and at > 0 and lowered[at - 1].isalnum():
            at = lowered.rfind(letters[place], 0, at)
        if at < 0:
            return ""
    return text[at:]


def defined_after(text: str, begin: int, end: int) -> str:
    """The abbreviation that the text gives to this span, or nothing."""
    match = _DEFINITION.match(text, end)
    if not match or match[1].islower():
        return ""
    spelled = long_form(match[1], text[:end])
    return match[1] if 0 < len(spelled) <= end - begin else ""


def uses(short: str, text: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(rf"(?<!\w){re.escape(short)}s?(?!\w)", text)]

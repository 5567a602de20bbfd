"""Anybody's text, made fit for a figure or an XML file."""

import re
from collections.abc import Callable

# XML cannot hold controls or surrogates, and direction marks would reverse the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SPACES = re.compile(r"[^\S\xa0]+")


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def tidy(text: str) -> str:
    """On one line."""
    return harmless(_SPACES.sub(" ", text)).strip()


def first_clauses(name: str, fits: Callable[[str], bool]) -> str:
    """As much as fits of a name such as "Safer sex, counselling", and at least its first clause."""
    while not fits(name) and ", " in name:
        name = name.rpartition(", ")[0]
    return name

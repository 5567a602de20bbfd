"""Which terms are nouns, by their endings and by what follows them in the records."""

import re

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.notation import Kind

_ADJECTIVE = re.compile(r"(?:[^e]ar|[^v]al|ic|iac|ous|ary|ory)$")
# After another word, "-ing" makes a noun: "machine learning".
_MODIFIER = re.compile(r"(?:^\S*ing|ive|ible|able|ant|\w{4}ent|(?:[gh]|ow|ll|nn|ut|pp)er|less|like|free)$")
_NO_NOUN = re.compile(r"(?:\w\w[^e\W]ed|\w{3}[^ibapf\W]ly|\wally|\w{3}est)$")
# Scripts whose function words the index does not know, so that what follows a word says nothing of it.
_OTHER_SCRIPT = re.compile(r"[\u0530-\u1dff\u3040-\ud7ff]")
# Shares of a term's uses that end a run of words. An adjective nearly always has more after it.
_CLOSED, _CLOSED_DESPITE_ENDING = 0.1, 0.45


def word_classes(index: Index, terms: Array) -> tuple[Array, Array, Array]:
    """Which terms are nouns, which adjectives of a field ("dental"), and which can name nothing."""
    texts, closed = index.written(terms), index.closed[terms]
    is_adjective, is_modifier, is_no_noun, is_other_script = (
        np.array([bool(pattern.search(text)) for text in texts], bool)
        for pattern in (_ADJECTIVE, _MODIFIER, _NO_NOUN, _OTHER_SCRIPT)
    )
    is_no_noun |= np.array([len(text) < 2 for text in texts], bool)
    is_open = closed < np.where(is_adjective | is_modifier, _CLOSED_DESPITE_ENDING, _CLOSED)
    is_noun = (is_other_script | ~is_open) & ~is_no_noun
    is_adjective &= ~is_noun & (index.kinds[terms] == Kind.WORD)
    return is_noun, is_adjective, is_no_noun

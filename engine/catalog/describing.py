"""Any set of a project's records, as a theme."""

from engine.arrays import Numbers
from engine.corpus.corpus import Corpus
from engine.index.current import index_of
from engine.themes.describing import describe
from engine.themes.model import Theme


def described(corpus: Corpus, numbers: Numbers, name: str | None = None) -> Theme:
    """One M step over these records, and a name unless one is given."""
    return describe(index_of(corpus), numbers, corpus.batches, name)

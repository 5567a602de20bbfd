"""What tells one index from another, without loading any."""

from engine.corpus.corpus import Corpus

VERSION = 9  # raise it when the same records would give another index


def index_key(corpus: Corpus) -> str:
    """It changes whenever the index does."""
    return f"{VERSION} {corpus.revision}"

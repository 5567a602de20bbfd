"""The map of the themes: how true it is, how soon it opens, and how quickly it moves."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, Row, at_least, thematic
from engine.project import Project

CORPORA = ("modern-10k", "aids-1545", "newsgroups-19k")
NEIGHBOURS = 10


def trustworthiness_of(project: Path) -> tuple[float, float, int]:
    """Ours, scikit-learn's t-SNE's and the number of themes. The centroids owe nothing to our index."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.manifold import TSNE, trustworthiness
    from sklearn.metrics.pairwise import cosine_distances

    from engine.catalog.places import places_of

    with Project.open(project) as opened:
        corpus, catalog = opened.snapshot.corpus, opened.snapshot.catalog
        records = (record for _, batch in corpus.batches() for record in batch)
        vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True, min_df=2, dtype=np.float32)
        vectors = vectorizer.fit_transform(f"{record.title} {record.abstract}" for record in records)
        rows = catalog.summaries()
        members = (np.searchsorted(corpus.numbers, catalog.theme(row.id).members) for row in rows)
        distances = cosine_distances(np.vstack([vectors[each].mean(axis=0).A1 for each in members]))
        ours = np.array([places_of(catalog).of(row.id) for row in rows])
    peer = TSNE(metric="precomputed", init="random", random_state=0).fit_transform(distances)
    scores = (trustworthiness(distances, each, n_neighbors=NEIGHBOURS, metric="precomputed") for each in (ours, peer))
    return next(scores), next(scores), len(rows)

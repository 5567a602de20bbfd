"""Run a peer from file to topics, and print them in the form that score_themes.py reads.

    python -m benchmarks.peers.topics kmeans corpora/abstracts-15k.csv.gz 200 > themes.json

Time the whole process, as for `thematic build`. Each peer has all cores and its usual settings
(LDA: 1,000 Gibbs sweeps). BERTopic's defaults are unseeded, so its figures vary from run to run.
Needs scikit-learn; `lda` needs tomotopy and `bertopic` needs bertopic (about 15 documents per CPU second).
"""

import argparse
import csv
import gzip
import json

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

Topics = tuple[np.ndarray, list[list[str]]]  # documents × topics, and each topic's words


def tfidf(texts: list[str]):
    vectorizer = TfidfVectorizer(
        stop_words="english", min_df=5, sublinear_tf=True, token_pattern=r"\b[^\W\d_]\w+\b", dtype=np.float32
    )
    return vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()


def top_words(components: np.ndarray, names: np.ndarray) -> list[list[str]]:
    return [list(names[np.argsort(-row)[:15]]) for row in components]


def kmeans(texts: list[str], k: int) -> Topics:
    from sklearn.cluster import KMeans

    vectors, names = tfidf(texts)
    model = KMeans(k, n_init=1, random_state=0).fit(vectors)
    return np.eye(k)[model.labels_], top_words(model.cluster_centers_, names)


def minibatch(texts: list[str], k: int) -> Topics:
    from sklearn.cluster import MiniBatchKMeans

    vectors, names = tfidf(texts)
    model = MiniBatchKMeans(k, n_init=1, random_state=0, batch_size=2048).fit(vectors)
    return np.eye(k)[model.labels_], top_words(model.cluster_centers_, names)


def nmf(texts: list[str], k: int) -> Topics:
    from sklearn.decomposition import NMF

    vectors, names = tfidf(texts)
    model = NMF(k, init="nndsvda", random_state=0)
    strength = model.fit_transform(vectors) * np.linalg.norm(model.components_, axis=1)
    return strength, top_words(model.components_, names)


def lda(texts: list[str], k: int) -> Topics:
    import tomotopy

    split = CountVectorizer(stop_words="english", token_pattern=r"\b[^\W\d_]\w+\b").build_analyzer()
    model = tomotopy.LDAModel(k=k, min_df=5, seed=1)
    kept = [i for i, words in enumerate(map(split, texts)) if words and model.add_doc(words) is not None]
    model.train(1000)
    strength = np.zeros((len(texts), k))
    strength[kept] = [document.get_topic_dist() for document in model.docs]
    return strength, [[word for word, _ in model.get_topic_words(t, 15)] for t in range(k)]


def bertopic(texts: list[str], k: int) -> Topics:
    from bertopic import BERTopic

    model = BERTopic(nr_topics=k + 1, vectorizer_model=CountVectorizer(stop_words="english"))
    topic_of = np.array(model.fit_transform(texts)[0])
    found = np.arange(topic_of.max() + 1)
    return (topic_of[:, None] == found).astype(float), [[w for w, _ in model.get_topic(t)] for t in found]


PEERS = {"kmeans": kmeans, "minibatch": minibatch, "nmf": nmf, "lda": lda, "bertopic": bertopic}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("corpus")
    parser.add_argument("topics", type=int)
    args = parser.parse_args()
    csv.field_size_limit(2**30)
    with gzip.open(args.corpus, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    strength, words = PEERS[args.peer]([f"{row['title']}. {row['abstract']}" for row in rows], args.topics)

    # A document belongs to every topic that is at least half as strong as its strongest.
    belongs = (strength > 0) & (strength >= strength.max(1, keepdims=True) / 2)
    ids = np.array([row["id"] for row in rows])
    themes = [
        {"documents": list(ids[members]), "terms": [{"term": word} for word in some]}
        for members, some in zip(belongs.T, words, strict=False)
    ]
    print(json.dumps(themes))


if __name__ == "__main__":
    main()

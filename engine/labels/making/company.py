"""The company that each descriptor keeps, as a short vector: like vectors mean like records.

It is counted from NLM's headings and from terms that have one sense, so that "Face" keeps the company of the
anatomy, and never that of the verb.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from engine.arrays import Array, row_of_each
from engine.labels.forms import key
from engine.labels.making.derivation import USUAL_AGREEMENT
from engine.labels.matching import LabelMatcher
from engine.labels.mesh import Descriptor
from engine.labels.shipped import BITS
from engine.labels.usage import CERTAIN
from engine.labels.vocabulary import PLAIN, TECHNICAL, Vocabulary
from engine.records import Heading, Record

_AXES, _LENGTH = 48, 30  # a whole vector's length, in the whole numbers that are stored
_OWN_FROM = 8  # records at which a descriptor's own company weighs as much as that of its branch
_FEW = 5  # records at which what is seen of a term weighs as much as what is usual
_COMMON = 0.01  # of the records: a descriptor that more have says less of any one


def unknown(descriptors: Sequence[Descriptor]) -> dict[str, Array]:
    return {
        "ids": np.array([row.id for row in descriptors]),
        "vectors": np.zeros((len(descriptors), 1), np.int8),
        "words": np.zeros(0, str),
        "agreement": np.zeros(0, np.float16),
    }


def learn(
    descriptors: Sequence[Descriptor], plain: dict[str, Array], records: Sequence[Record]
) -> dict[str, Array]:
    """`plain` is the vocabulary as derived with `unknown` company."""
    has = _occurrences(plain, records, len(descriptors))
    counts = has.sum(axis=0)
    together = (has.T @ has).tocoo()
    expected = counts[together.row] * counts[together.col] / len(records)
    surprise = np.log((together.data + 0.5) / (expected + 0.5)).clip(0) * (together.row != together.col)
    left, sizes, _ = randomized_svd(
        sparse.csr_array((surprise, together.coords), together.shape), _AXES + 1, random_state=0
    )
    own = _unit((left * np.sqrt(sizes))[:, 1:])  # the first axis is only how common a descriptor is

    weights = np.sqrt(counts)[:, None]
    below: dict[str, Array] = defaultdict(lambda: np.zeros(_AXES))
    for at, row in enumerate(descriptors):
        for node in {tree[:end] for tree in row.trees for end in range(3, len(tree) + 1, 4)}:
            below[node] = below[node] + weights[at] * own[at]
    vectors = own * counts[:, None].clip(max=4 * _OWN_FROM)
    for at, row in enumerate(descriptors):
        kin = sum((_branch_vector(below, tree) for tree in row.trees), np.zeros(_AXES))
        vectors[at] += _OWN_FROM * _unit(kin)
    lengths = _LENGTH * (_COMMON * len(records) / counts.clip(1)).clip(max=1) ** 0.4
    agreement = _agreement(descriptors, plain, [record for record in records if record.mesh])
    return {
        **unknown(descriptors),
        "vectors": (_unit(vectors) * lengths[:, None]).round().astype(np.int8),
        "words": np.array(list(agreement)),
        "agreement": np.array(list(agreement.values()), np.float16),
    }


def _agreement(
    descriptors: Sequence[Descriptor], plain: dict[str, Array], records: Sequence[Record]
) -> dict[str, float]:
    """For each doubtful term, the share of its records that NLM gave its concept, one below, or its word."""
    vocabulary, trees = Vocabulary(plain), {row.name: row.trees for row in descriptors}
    starts, terms, _, _ = LabelMatcher(vocabulary).match(
        [Record(title=each.title, abstract=each.abstract) for each in records]
    )
    doubtful = (plain["odds"][terms] < TECHNICAL) & (vocabulary.concepts[terms] < len(descriptors))
    owners, terms = row_of_each(starts)[doubtful].tolist(), terms[doubtful]
    met, agreed = Counter[str](), Counter[str]()
    for owner, word, concept in zip(
        owners, map(key, vocabulary.terms(terms)), vocabulary.concepts[terms], strict=True
    ):
        row, names = descriptors[concept], [Heading.parse(text).descriptor for text in records[owner].mesh]
        is_below = any(tree.startswith(tuple(row.trees)) for name in names for tree in trees.get(name, ()))
        is_in_a_name = row.under(("A", "B", "C")) and f" {word} " in f" {key(' '.join(names))} "
        met[word] += 1
        agreed[word] += is_below or row.name in names or is_in_a_name
    return {
        word: (agreed[word] + _FEW * USUAL_AGREEMENT) / (count + _FEW) for word, count in sorted(met.items())
    }


def _occurrences(plain: dict[str, Array], records: Sequence[Record], size: int) -> sparse.csr_array:
    is_drug_sense = np.arange(len(plain["foci"])) >= size
    is_drug_sense[plain["headings"][0] :] = False
    vocabulary = Vocabulary({**plain, "foci": np.ones_like(plain["foci"]), "homes": plain["homes"] * 0 - 1})
    homes = plain["homes"][vocabulary.concepts]
    is_sure = (plain["odds"] >= PLAIN) & ~np.isin(homes, plain["homes"][is_drug_sense])
    # Parts of the body and organisms lend their names to everything: a dendrite, an alder.
    is_lent = plain["foci"][vocabulary.concepts] & (BITS["Anatomy"] | BITS["Organisms"]) > 0
    is_sure &= ~is_lent | (plain["odds"] >= TECHNICAL)
    matcher, parts = LabelMatcher(vocabulary), []
    for first in range(0, len(records), 2000):
        starts, terms, evidence, _ = matcher.match(records[first : first + 2000])
        kept = (homes[terms] >= 0) & ((evidence == CERTAIN) | is_sure[terms] & (evidence >= 0))
        pairs = (row_of_each(starts)[kept], homes[terms[kept]])
        parts.append(sparse.csr_array((np.ones(kept.sum(), np.float32), pairs), (len(starts) - 1, size)))
    return sparse.vstack(parts).sign()


def _branch_vector(below: dict[str, Array], tree: str) -> Array:
    """The company of the smallest branch around a node that enough is known of."""
    while "." in tree and np.linalg.norm(below[tree]) < _OWN_FROM:
        tree = tree.rpartition(".")[0]
    return _unit(below[tree])


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)

"""English words that differ only in their endings: "apoptosis" and "apoptotic"."""

from bisect import bisect_left
from collections.abc import Iterator

_SINGULAR = """
a ae al ally an ance ancy ant ar ary ate ated atic ating ation ative ator atory e ea eal ed en ence ency ent
er erised erized es hood i ia ial ian ic ical iency ient ies ile ing ion ional ious is ised ism ity ive izable
ization ized on onal onic ory osis ous ren sis stic sy tic tical ty ular um us y
"""
_ENDINGS = frozenset(ending + plural for ending in ["", *_SINGULAR.split()] for plural in ("", "s", "'s"))
_LATIN = "a", "al", "us", "um", "uses"
_LONGEST = max(map(len, _ENDINGS))
_ROOT, _SHORT_ROOT = 4, 3  # letters. The shorter takes only Latin endings: "fetus" and "fetal"
_LONG_ROOT = 6  # whatever follows so many letters is a derivative: "esophagus" and "esophagectomy"


def relatives(word: str, words: list[str]) -> Iterator[tuple[int, bool]]:
    """The places of the sorted words that share its root, and whether each is only a derivative."""
    word = word.removesuffix("'s")
    lengths = [
        length
        for length in range(max(_SHORT_ROOT, len(word) - _LONGEST), len(word) + 1)
        if _is_ending(word, length)
    ]
    place = bisect_left(words, word[: lengths[0]]) if lengths else len(words)
    while place < len(words) and (other := words[place]).startswith(word[: lengths[0]]):
        for length in lengths:
            if other.startswith(word[:length]) and _is_ending(other, length):
                yield place, False
                break
        else:
            if any(length >= _LONG_ROOT and other.startswith(word[:length]) for length in lengths):
                yield place, True
        place += 1


def _is_ending(word: str, root: int) -> bool:
    if word[root:] in _ENDINGS:
        return root >= _ROOT or word[root:] in _LATIN
    return word[root - 3 : root] == "bio" and word[root:] in ("me", "mes", "ta")

"""Abbreviations that a text defines, as in "Pneumocystis carinii pneumonia (PCP)"."""

from engine.arrays import Array
from engine.index.characters import CLOSE, HYPHEN, LOWER, OPEN, STOP
from engine.index.compiled import kernel, kernel_part
from engine.labels.folding import Text
from engine.labels.lexicon import Found

UNDEFINED, AGREES, DIFFERS, OTHER_CONCEPT = range(4)
_LONGEST = 10  # characters of an abbreviation
_A, _Z = b"az"


@kernel_part
def long_form(text: Text, number: int, first: int, last: int) -> int:
    """The first token of what the tokens in brackets abbreviate, or -1.

    This is the test of Schwartz and Hearst (2003): the letters come in order, and the first starts a word.
    """
    tokens, characters, offset = text.tokens, text.characters, text.bounds[number]
    begin, end = offset + tokens.begins[first], offset + tokens.ends[last]
    is_closed = last + 1 == tokens.starts[number + 1] or tokens.gaps[last + 1] >= CLOSE
    if tokens.gaps[first] != OPEN or not is_closed or end - begin > _LONGEST:
        return -1
    if tokens.shapes[first] == LOWER and first == last:
        return -1
    end -= characters[end - 1] == ord("s")
    while begin < end and not _A <= characters[begin] | 32 <= _Z:
        begin += 1
    token, furthest = first - 1, first - min(end - begin + 5, 2 * (end - begin))
    at = offset + tokens.ends[token]
    for place in range(end - 1, begin - 1, -1):
        letter = characters[place] | 32
        while _A <= letter <= _Z:
            at -= 1
            if at < offset + tokens.begins[token]:
                if token == furthest or tokens.gaps[token] == STOP:
                    return -1
                token -= 1
                at = offset + tokens.ends[token] - 1
            if characters[at] | 32 == letter and (place > begin or at == offset + tokens.begins[token]):
                break
    return token if begin < end else -1


@kernel
def judge(
    text: Text, found: Found, texts: Array, concepts: Array, words: Array, word_starts: Array, verdicts: Array
) -> None:
    """For each term that was found in brackets, whether the words before them spell out its concept."""
    for place in range(len(verdicts)):
        short, concept = int(found.firsts[place]), concepts[place]
        if text.tokens.gaps[short] != OPEN:
            continue
        first = long_form(text, int(texts[place]), short, int(found.lasts[place]))
        if first < 0:
            continue
        known = 0
        for token in range(first, short):
            for word in range(word_starts[concept], word_starts[concept + 1]):
                if words[word] == text.keys[token]:
                    known += 1
                    break
        # "Human immune deficiency virus" is no term, but is near enough to one to be HIV.
        verdict = AGREES if 2 * known >= short - first else DIFFERS
        for other in range(place - 1, -1, -1):
            if found.lasts[other] < short - 1:
                break
            if found.lasts[other] == short - 1 and concepts[other] == concept:
                verdict = AGREES
                break
            if found.firsts[other] <= first:
                verdict = OTHER_CONCEPT
        verdicts[place] = verdict


@kernel
def short_forms(text: Text, found: Found, texts: Array, lasts: Array) -> None:
    """For each term that was found, the last token of the abbreviation that follows and stands for it."""
    for place in range(len(lasts)):
        number, first = int(texts[place]), int(found.lasts[place]) + 1
        last, end = first, text.tokens.starts[number + 1]
        while last + 1 < end and text.tokens.gaps[last + 1] == HYPHEN:
            last += 1
        if first < end and long_form(text, number, first, last) >= found.firsts[place]:
            lasts[place] = last

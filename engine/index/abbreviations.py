"""An abbreviation and its long form count as one: whichever of the two more records write."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.compiled import kernel
from engine.index.folding import BASE
from engine.index.glossary import Abbreviations, places_in
from engine.index.numbering import commonest
from engine.index.segment import Segment
from engine.index.stream import (
    CASE_UNSURE,
    JOINT,
    MOST_WORDS,
    PLACE,
    PLAIN,
    ROLE,
    SHORT_FORM,
    Spellings,
    Stream,
    votes,
)

_FEWEST_DEFINITIONS = 2  # before a short form is read as the long one in other records
_AGREEMENT = 0.75  # the share of its definitions that must be alike for that
_SHORTEST_CERTAIN = 4  # letters. "CAD" has other meanings that no record may define
_MANY_DEFINITIONS = 4  # before a shorter one stands for its long form
_MOST_IN_LOWER_CASE = 0.2  # of its uses. "CAT" is also an animal
_CLEARLY = 1.3  # times as many records


class _Splices(NamedTuple):
    """Runs of tokens, and the runs that take their places."""

    begins: Array
    lengths: Array
    new_begins: Array
    new_lengths: Array


def learn_abbreviations(sample: Segment) -> Abbreviations:
    stream, defined, spellings = sample.stream, sample.definitions, sample.stream.spellings
    shorts, of_short = np.unique(spellings.keys[defined.shorts], return_inverse=True)
    known, count = _main_forms(sample, shorts, of_short), len(shorts)
    definitions = np.bincount(of_short, minlength=count)
    alike = np.bincount(of_short, _is_alike(sample, known, of_short), count)
    row_of_spelling = places_in(shorts, spellings.keys)
    uses = np.flatnonzero((row_of_spelling >= 0)[stream.words])
    rows, is_plain = row_of_spelling[stream.words[uses]], spellings.sorts[stream.words[uses]] == PLAIN
    in_lower_case = np.bincount(rows, is_plain, count)
    is_clear = (alike >= _AGREEMENT * definitions) & (definitions >= _FEWEST_DEFINITIONS)
    is_clear &= in_lower_case <= _MOST_IN_LOWER_CASE * np.bincount(rows, minlength=count)
    with_short = _records_with(stream, np.append(uses, defined.begins), np.append(rows, of_short), count)
    candidates = np.flatnonzero(is_clear & (with_short > definitions))
    begins, _, found = _long_forms_in(stream, known, candidates)
    with_long = np.maximum(_records_with(stream, begins, found, count), definitions)
    # A long form says more, so the short one must be clearly the commoner.
    is_usual = is_clear & (with_short > _CLEARLY * with_long) & (with_short > definitions + 1)
    letters = np.array([len(short.removesuffix("s")) for short in known.short_forms.written().texts()])
    is_usual &= (letters >= _SHORTEST_CERTAIN) | (definitions >= _MANY_DEFINITIONS)
    is_clear &= ~is_usual
    return known._replace(
        is_usual=is_usual, is_clear=is_clear, is_certain=is_clear & (letters >= _SHORTEST_CERTAIN)
    )


def _main_forms(sample: Segment, shorts: Array, of_short: Array) -> Abbreviations:
    """Each short form's commonest long form, as it is most often written. None is yet judged."""
    stream, defined, count = sample.stream, sample.definitions, len(shorts)
    longs = stream.keys(defined.begins, defined.lengths)
    is_main = longs == longs[commonest(of_short, longs, np.ones(len(longs)))][of_short]
    written = stream.spellings.exact[stream.words[defined.begins]] + longs
    main = commonest(of_short, written, is_main * votes(stream.flags[defined.begins]))
    short_forms = Stream(
        np.arange(count + 1), defined.shorts[main], np.zeros(count, np.uint8), stream.spellings
    )
    long_forms, undecided = stream.spans(defined.begins[main], defined.lengths[main]), np.zeros(count, bool)
    return Abbreviations(
        shorts=shorts,
        longs=longs[main],
        support=np.bincount(of_short[is_main], minlength=count),
        is_usual=undecided,
        is_clear=undecided,
        is_certain=undecided,
        cues=_rarest_words(long_forms, stream),
        short_forms=short_forms.compact(),
        long_forms=long_forms.compact(),
    )


def rewritten(segment: Segment, known: Abbreviations) -> Stream:
    """The segment's stream, with one form for each abbreviated concept."""
    stream, defined, spellings = segment.stream, segment.definitions, segment.stream.spellings
    # What is put in comes from the stream itself, or from the known forms, which are laid after it.
    parts = (stream, known.short_forms, known.long_forms)
    short_begins = len(stream.words) + known.short_forms.starts
    long_begins = short_begins[-1] + known.long_forms.starts

    # A long form gives way to its short one where that is the usual name.
    row_of_spelling = places_in(known.shorts, spellings.keys)
    rows = row_of_spelling[defined.shorts]
    is_usual = np.append(known.is_usual, False)[rows]
    is_usual[is_usual] = _is_alike(segment, known, rows, is_usual)
    shortened = defined.begins[is_usual], defined.lengths[is_usual], rows[is_usual]
    elsewhere = _long_forms_in(stream, known, np.flatnonzero(known.is_usual))
    splices = [
        _Splices(at, length, short_begins[row], np.ones_like(row))
        for at, length, row in (shortened, elsewhere)
    ]

    # Any other short form is spelt out as its own record defines it,
    uses = np.flatnonzero((spellings.sorts == SHORT_FORM)[stream.words])
    given = _with_record(stream, defined.begins, spellings.keys[defined.shorts])
    used = _with_record(stream, uses, spellings.keys[stream.words[uses]])
    own = places_in(given, used, np.argsort(given, kind="stable"))
    spelt_out = ~np.append(is_usual, True)[own]
    at, definition = uses[spelt_out], own[spelt_out]
    splices.append(_Splices(at, np.ones_like(at), defined.begins[definition], defined.lengths[definition]))
    # or else as other records do.
    undefined = uses[own < 0]
    at, rows = _meant_as_known(stream, known, undefined, row_of_spelling[stream.words[undefined]])
    splices.append(_Splices(at, np.ones_like(at), long_begins[rows], np.diff(long_begins)[rows]))
    return _spliced(parts, splices)


def _meant_as_known(stream: Stream, known: Abbreviations, uses: Array, rows: Array) -> tuple[Array, Array]:
    """Those of these uses of short forms that mean the known long form, and their rows."""
    is_clear, keys = np.append(known.is_clear, False)[rows], stream.spellings.keys
    uses, rows = uses[is_clear], rows[is_clear]
    cues = np.flatnonzero(np.isin(keys, known.cues[rows])[stream.words])
    present = _with_record(stream, cues, keys[stream.words[cues]])
    is_meant = known.is_certain[rows] | np.isin(_with_record(stream, uses, known.cues[rows]), present)
    return uses[is_meant], rows[is_meant]


def _spliced(parts: Sequence[Stream], splices: Sequence[_Splices]) -> Stream:
    """The first part, with runs from any. Of two splices that overlap, the earlier and longer is made."""
    stream = parts[0]
    table = np.column_stack([np.concatenate(column) for column in zip(*splices, strict=True)])
    table = table[np.lexsort((-table[:, 1], table[:, 0]))]
    shifts = np.cumsum([0, *(len(part.spellings.keys) for part in parts)]).tolist()
    words = np.concatenate([part.words + shift for part, shift in zip(parts, shifts, strict=False)])
    flags = np.concatenate([part.flags for part in parts])
    room = len(stream.words) + table[:, 3].sum()
    out = np.zeros_like(stream.starts), np.empty(room, np.int32), np.empty(room, np.uint8)
    _splice(stream.starts, words, flags, table, out)
    end = out[0][-1]
    return Stream(out[0], out[1][:end], out[2][:end], Spellings.joined([part.spellings for part in parts]))


def _rarest_words(forms: Stream, stream: Stream) -> Array:
    """The key of each form's word that has fewest uses in the stream."""
    keys, of_spelling = np.unique(stream.spellings.keys, return_inverse=True)
    uses = np.bincount(of_spelling, np.bincount(stream.words, minlength=len(of_spelling)))
    words = of_spelling[forms.words]
    order = np.lexsort((uses[words], forms.flags & ROLE, row_of_each(forms.starts)))
    return keys[words[order[forms.starts[:-1]]]]


def _is_alike(
    segment: Segment, known: Abbreviations, rows: Array, chosen: Array | slice = slice(None)
) -> Array:
    """Whether each definition's long form is the known one, or has at least half of its words."""
    stream, forms, rows = segment.stream, known.long_forms, rows[chosen]
    begins, lengths = segment.definitions.begins[chosen], segment.definitions.lengths[chosen]
    ours, theirs = (
        stream.word_ids(begins, lengths),
        forms.word_ids(forms.starts[:-1], np.diff(forms.starts))[rows],
    )
    shared = ((ours[:, :, None] == theirs[:, None, :]).any(axis=2) & (ours > 0)).sum(axis=1)
    is_same = stream.keys(begins, lengths) == known.longs[rows]
    return is_same | (2 * shared > np.maximum(lengths, np.diff(forms.starts)[rows]))


def _long_forms_in(stream: Stream, known: Abbreviations, rows: Array) -> tuple[Array, Array, Array]:
    """Where the long forms of these abbreviations begin, their lengths there, and whose they are."""
    forms = known.long_forms
    opens = np.isin(stream.spellings.keys, forms.spellings.keys[forms.words[forms.starts[rows]]])
    begins = np.flatnonzero(opens[stream.words])
    keys, wanted = np.zeros(len(begins), np.uint64), known.longs[rows]
    order, found = np.argsort(wanted, kind="stable"), []
    for length in range(1, MOST_WORDS + 1):
        keys = stream.extended(keys, begins + length - 1)
        places = places_in(wanted, keys, order)
        hits = np.flatnonzero(places >= 0)
        found.append((begins[hits], np.full(len(hits), length), rows[places[hits]]))
        goes_on = stream.flags.take(begins + length, mode="wrap") & JOINT > 0
        begins, keys = begins[goes_on], keys[goes_on]
    begins, lengths, owners = map(np.concatenate, zip(*found, strict=True))
    return begins, lengths, owners


def _with_record(stream: Stream, tokens: Array, keys: Array) -> Array:
    """Keys that are the same only within one record."""
    return keys * BASE + np.searchsorted(stream.starts, tokens, "right").astype(np.uint64)


def _records_with(stream: Stream, tokens: Array, rows: Array, count: int) -> Array:
    """For each row, how many records its tokens lie in."""
    pairs = np.unique(rows << 32 | np.searchsorted(stream.starts, tokens, "right"))
    return np.bincount(pairs >> 32, minlength=count)


@kernel
def _splice(starts: Array, words: Array, flags: Array, table: Array, out: tuple[Array, Array, Array]) -> None:
    """The table has the columns of `_Splices`."""
    new_starts, new_words, new_flags = out
    row = count = 0
    for text in range(len(starts) - 1):
        at = starts[text]
        while at < starts[text + 1]:
            while row < len(table) and table[row, 0] < at:
                row += 1
            if row == len(table) or table[row, 0] != at:
                new_words[count], new_flags[count] = words[at], flags[at]
                count, at = count + 1, at + 1
                continue
            for source in range(table[row, 2], table[row, 2] + table[row, 3]):
                joint = flags[at if source == table[row, 2] else source] & JOINT
                new_words[count] = words[source]
                new_flags[count] = flags[source] & (ROLE | CASE_UNSURE) | joint | flags[at] & PLACE
                count += 1
            at += table[row, 1]
        new_starts[text + 1] = count

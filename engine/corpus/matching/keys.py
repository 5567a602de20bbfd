"""Numbers that duplicates are likely to share, so that a record is compared with few others."""

from hashlib import blake2b
from zlib import crc32

from engine.corpus.matching.citation import first_number, is_generic, letters, surname, untagged
from engine.records import Record

_OPENING = 60  # letters of a title: enough to tell it from others, and mostly before a subtitle ends
_EDGE = 16  # a title that differs a little keeps its first or its last letters
_LONGEST_GENERIC = 40  # in letters
# The lowest bits of a blocking key say which identifiers its record has.
HAS_PMID, HAS_DOI = 1, 2
IDENTIFIER_BITS = HAS_PMID | HAS_DOI
KEY_BITS = 34


def record_name(record: Record) -> str:
    """The id that a record asks for."""
    if name := record.id or record.pmid or record.doi:
        return name
    content = "\n".join((record.title, " ".join(record.abstract.split()), str(record.year), surname(record)))
    return "r" + blake2b(content.encode(), digest_size=6).hexdigest()


def keys(record: Record) -> tuple[str, int]:
    """The record's name and a key of its title, which a later version of it has too."""
    digest = blake2b(letters(record.title) or letters(record.abstract), digest_size=8).digest()
    return record_name(record), int.from_bytes(digest, "big", signed=True)


def cites(record: Record) -> bool:
    return bool(record.authors or record.journal or record.doi or record.pmid)


def says_little(record: Record) -> bool:
    """Whether even an exact copy may be another's: a second respondent's answer, a second "Reply"."""
    if record.pmid or record.doi:
        return False
    if not cites(record):
        return True
    return not record.abstract and not record.extra.get("pages") and is_generic(record.title)


def blocking_keys(record: Record) -> list[int]:
    """Keys that outlast, in turn: another author or year, a changed end or start, and a translated title."""
    title, author = letters(untagged(record.title)), surname(record).encode()
    if author in (b"jr", b"sr"):  # as in "Lynch Jr, T". `surname` must stay as it is, since ids rest on it
        author = letters(record.authors[0].split()[0])
    if len(title) <= _LONGEST_GENERIC and is_generic(record.title):  # as an empty one is
        whose = author or letters(record.abstract[: 2 * _OPENING])[:_OPENING]
        parts = [b"%b %b %d" % (title, whose, record.year or 0)]
    else:
        parts = [title[:_OPENING]]
        if author:
            parts += [b"%b<%b" % (author, title[:_EDGE]), b"%b>%b" % (author, title[-_EDGE:])]
    if author and (page := first_number(record.extra.get("pages", "")) or 0) > 1:
        volume = first_number(record.extra.get("volume", "")) or record.year or 0
        parts.append(b"%b %d %d" % (author, volume, page))
    identifiers = (HAS_PMID if record.pmid else 0) | (HAS_DOI if record.doi else 0)
    return [crc32(part) << 2 | identifiers for part in parts]  # a collision costs only a comparison


def partner_keys(key: int) -> list[int]:
    """The keys to look up. Records that both have a PMID, or both a DOI, meet by that or not at all."""
    return [key & ~IDENTIFIER_BITS | bits for bits in range(IDENTIFIER_BITS + 1) if not bits & key]

"""A stream of bytes as text, a block at a time."""

import codecs
import re
from collections.abc import Iterable, Iterator

from engine.errors import InputError
from engine.sources import limits
from engine.sources.findings import Findings

_LINE_END = re.compile("\r+\n|\r")  # Citavi writes CR CR LF


def text_blocks(chunks: Iterable[bytes], findings: Findings) -> Iterator[str]:
    """Decoded blocks in which every line ends with a line feed alone."""
    held = ""
    for block in _decoded(chunks, findings.file):
        if "\ufffd" in block:
            findings.note("some characters are damaged, and show as \ufffd.")
        block = held + block
        if "\ufeff" in block:  # files joined end to end have a BOM each
            block = block.replace("\ufeff", "")
        # A line feed may follow in the next block.
        held = "\r" if block.endswith("\r") else ""
        block = block[:-1] if held else block
        if "\r" in block:
            block = block.replace("\r\n", "\n") if "\r\r" not in block else block
            block = _LINE_END.sub("\n", block) if "\r" in block else block
        yield block
    if held:
        yield "\n"


def _decoded(chunks: Iterable[bytes], file: str) -> Iterator[str]:
    decoder = None
    for chunk in chunks:
        # Plain ASCII says nothing of the encoding, so the first chunk that has more is the one to judge.
        if decoder is None and not (chunk.isascii() and b"\0" not in chunk):
            import chardet

            encoding = chardet.detect(chunk, max_bytes=len(chunk), prefer_superset=True)["encoding"]
            if encoding is None:
                raise InputError(file, "this is not text, nor a spreadsheet or archive that Thematic reads")
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(chunk) if decoder else chunk.decode("ascii")
    if decoder:
        yield decoder.decode(b"", final=True)


def whole_lines(blocks: Iterable[str], file: str) -> Iterator[str]:
    """The same text, in blocks that end where a line does."""
    rest = ""
    for block in blocks:
        cut = block.rfind("\n") + 1
        if cut:
            yield rest + block[:cut]
            rest = ""
        rest += block[cut:]
        check_length(rest, file)
    if rest:
        yield rest


def lines(blocks: Iterable[str], file: str) -> Iterator[str]:
    for block in whole_lines(blocks, file):
        *ended, rest = block.split("\n")  # `splitlines` would also split at U+2028
        yield from [line + "\n" for line in ended]
        if rest:
            yield rest


def check_length(text: str, file: str, place: str = "") -> None:
    if len(text) > limits.RECORD_CHARACTERS:
        raise InputError(file, limits.TOO_LONG, place)

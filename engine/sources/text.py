"""A stream of bytes as text, a block at a time."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from engine.errors import InputError
from engine.sources import limits
from engine.sources.batches import RecordText
from engine.sources.findings import Findings

_ENOUGH_ASCII = 10_000  # bytes, by which it is told from UTF-16 and from a binary file
_LINE_END = re.compile("\r(?:\r*\n)?")  # Citavi writes CR CR LF
# A terminal's colour, cursor and link codes, as a program printed them, and the NULs that pad fixed widths.
_ESCAPE = r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\(B\x1b\[[0-?]{0,40}m|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))"
_CODE, _ESCAPE_BYTES = re.compile(_ESCAPE + r"|\x00"), re.compile(_ESCAPE.encode())
_OPEN_CODE = re.compile(
    r"\x1b(?:\[[0-?]{0,40}[ -/]?|\((?:B\x1b?(?:\[[0-?]{0,40})?)?|\][^\x07\x1b\n]{0,2000}\x1b?)?\Z"
)


def without_codes(text: str) -> str:
    return _CODE.sub("", text) if "\x1b" in text or "\0" in text else text


def text_blocks(chunks: Iterable[bytes], findings: Findings) -> Iterator[str]:
    """Decoded blocks in which every line ends with a line feed alone."""
    held = ""
    for block in _decoded(chunks, findings.file):
        if "\ufffd" in block:
            findings.note("some characters are damaged, and show as \ufffd.")
        block = held + block
        if "\ufeff" in block:  # files joined end to end have a BOM each
            block = block.replace("\ufeff", "")
        block = without_codes(block)
        # The rest of a code, or a line feed, may follow in the next block.
        opened = _OPEN_CODE.search(block) if "\x1b" in block else None
        cut = len(block[: opened.start() if opened else None].removesuffix("\r"))
        block, held = block[:cut], block[cut:]
        yield _LINE_END.sub("\n", block) if "\r" in block else block
    if held:
        yield held.replace("\r", "\n")


def _decoded(chunks: Iterable[bytes], file: str) -> Iterator[str]:
    import chardet

    rest = iter(chunks)
    for chunk in rest:
        # A chunk of ASCII fits any encoding, so the answer holds for the rest only if there was more in it.
        is_telling = not chunk.isascii()
        if b"\x1b" in chunk:
            text = _ESCAPE_BYTES.sub(b"", chunk)  # chardet takes many colour codes for a binary file
        else:
            text = chunk if is_telling else chunk[:_ENOUGH_ASCII]
        encoding = chardet.detect(text, max_bytes=len(text) + 1, prefer_superset=is_telling)["encoding"]
        if encoding is None:
            raise InputError(file, "this is not text, nor a spreadsheet or archive that Thematic reads")
        yield from codecs.iterdecode(chain([chunk], rest if is_telling else ()), encoding, "replace")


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


def whole_text(blocks: Iterable[str], file: str) -> str:
    parts, length = [], 0
    for block in blocks:
        parts.append(block)
        length += len(block)
        if length > limits.WHOLE_DOCUMENT:
            raise InputError(file, limits.TOO_LONG_A_DOCUMENT)
    return "".join(parts)


def pieces_between(boundary: re.Pattern[str], blocks: Iterable[str], file: str) -> Iterator[RecordText]:
    """The text from each boundary to the next. A piece's context is whether it is the last."""
    text, line = "\n", 0
    for block in whole_lines(blocks, file):
        text, done = text + block, 0
        for found in boundary.finditer(text):
            if found.start() > done:
                yield RecordText(line, text[done : found.start()], False)
                line, done = line + text.count("\n", done, found.start()), found.start()
        text = text[done:]
        check_length(text, file, f"line {line}")
    yield RecordText(line, text, True)

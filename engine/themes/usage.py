"""How some of a theme's records use a phrase: its spelling, and the words on either side."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from engine.index.stopwords import ENGLISH
from engine.records import Record

_CHARACTERS_READ, _USES_IN_A_RECORD = 4000, 3
_GAPS = str.maketrans(
    dict.fromkeys("-‐‑–/'’", " ") | dict.fromkeys('.,;:!?()[]{}"\n\0', "\n") | {"İ": "i"}  # keeps its length
)
_WORD = re.compile(r"[^\W_]+")
_FUNCTION_WORDS = frozenset(ENGLISH.split())
_AFTER = re.compile(r" ((?:of |for |s )?([^\W_]+))")
_BEFORE = re.compile(r" ((?:fo |rof |s )?\+?([^\W_]+))")  # reads the text backwards
_AMOUNT = re.compile(r"\d[.,]\d|\d[ -]?(?:%|[mµμnk]?g\b|ml\b|mcg\b)")  # "rizatriptan 10" is no name


class Usage(NamedTuple):
    """Each count is of uses of the phrase."""

    forms: Counter[str]
    before: Counter[str]  # "centers for", before "disease control"
    after: Counter[str]
    records: int
    modifying: int  # another word follows at once, as after "left ventricular"
    listed: int  # a comma follows, as after "double-blind"
    attached: int  # a hyphen comes just before, as in "drug-induced"

    @property
    def uses(self) -> int:
        return self.forms.total()

    @property
    def written(self) -> str:
        """As it is mostly written, but without the capitals of a title or a sentence."""

        def merit(form: str) -> tuple[bool, bool, int]:
            is_acronym = form.isupper() and len(form) <= 5 and 2 * self.forms[form] > self.uses
            return is_acronym, 8 * self.forms[form] > self.uses, -sum(map(str.isupper, form))

        return max(self.forms, key=merit)


class Sample(NamedTuple):
    """Some of a theme's text. A NUL ends each record."""

    written: str
    plain: str  # as long, in lower case, with a space inside a phrase and a line break between two
    headings: tuple[str, ...]

    @classmethod
    def of(cls, record: Record) -> "Sample":
        written = f"\n{record.title}\n{record.abstract[:_CHARACTERS_READ]}\n"
        return cls(written + "\0", written.translate(_GAPS).lower() + "\0", (*record.mesh, *record.keywords))

    @classmethod
    def joined(cls, parts: Sequence["Sample"]) -> "Sample":
        written, plain = "".join(part.written for part in parts), "".join(part.plain for part in parts)
        return cls(written, plain, sum((part.headings for part in parts), ()))

    def usage(self, words: str) -> Usage | None:
        """None if no record has these words in a row, or if they are a dose."""
        plain, forms, before, after = self.plain, Counter[str](), Counter[str](), Counter[str]()
        places, records = self._places(words)
        if not places and " " in words:
            places, records = self._places(words.replace(" ", " s ", 1))
        may_be_amount = " " in words and any(word[0].isdigit() or len(word) == 2 for word in words.split())
        modifying = listed = attached = 0
        for at, end in places:
            if may_be_amount and _AMOUNT.search(self.written, max(at - 2, 0), end + 4):
                return None
            forms[self.written[at:end]] += 1
            listed += self.written[end] == ","
            attached += self.written[at - 1] == "-"
            if (found := _AFTER.match(plain, end)) and found[2] not in _FUNCTION_WORDS:
                after[found[1]] += 1
                modifying += not (found[1].startswith(("of ", "for ")) or found[2][0].isdigit())
            found = _BEFORE.match(plain[max(at - 40, 0) : at][::-1])
            if found and found[2][::-1] not in _FUNCTION_WORDS:
                before[found[1][::-1]] += 1
        return Usage(forms, before, after, records, modifying, listed, attached) if places else None

    def in_natural_case(self, text: str) -> str:
        """Without the capitals of a title. A word keeps its own if it has it in the middle of a sentence."""

        def natural(match: re.Match[str]) -> str:
            word = match[0]
            if not (word[1:].islower() and word[0].isupper()) and not (word.isupper() and len(word) > 5):
                return word
            form = usage.written if (usage := self.usage(word.lower())) else word.lower()
            is_name = not form.istitle() or re.search(
                rf"-{form}\b|\b[a-z]+ (?:{form}\b|[A-Z]\w+ {form}(?! [A-Z]))", self.written
            )
            return form if is_name else form.lower()

        return _WORD.sub(natural, text)

    def _places(self, words: str) -> tuple[list[tuple[int, int]], int]:
        """Where the words stand, and in how many records. One record does not speak for all."""
        plain, places, records = self.plain, [], 0
        at, record_end, uses = plain.find(words), 0, 0
        while at >= 0:
            end = at + len(words)
            if not (plain[at - 1].isalnum() or plain[end].isalnum()):
                if at > record_end:
                    record_end, records, uses = plain.index("\0", at), records + 1, 0
                places.append((at, end))
                uses += 1
                end = record_end if uses == _USES_IN_A_RECORD else end
            at = plain.find(words, end)
        return places, records

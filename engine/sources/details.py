"""What cites a record, under the names of `DETAILS`, whatever its table called the columns."""

import re
from collections.abc import Iterable
from functools import lru_cache

from engine.records import DETAILS, Record
from engine.sources import vendors
from engine.sources.columns import key_of
from engine.sources.dates import date_in
from engine.sources.fields import trials_in
from engine.sources.vendors import plain

_ISSN = re.compile(r"(?<!\d)(\d{4})-?(\d{3}[\dX])(?![\d-])")
# A name that two types share means the earlier.
_CODES = {plain(name): code for code, names in reversed(vendors.TYPES.items()) for name in (code, *names)}


def details(record: Record) -> dict[str, str]:
    """Those that the record has. `reference_type` is always there."""
    found = {detail: value for name, value in record.extra.items() if (detail := detail_of(name))}
    found |= {name: value for name, value in record.extra.items() if name in DETAILS}
    if (day := date_in(found.pop("date", ""), record.year)).startswith(str(record.year)):
        found["date"] = day
    if "trial_ids" in found:
        found["trial_ids"] = trials_in(found["trial_ids"]) or found["trial_ids"]
    if numbers := _ISSN.findall(found.get("issn", "")):
        found["issn"] = "; ".join(dict.fromkeys(map("-".join, numbers)))
    stated = found.get("reference_type", "")
    is_code = stated.isupper() and stated.isalpha() and stated == record.extra.get("reference_type")
    found["reference_type"] = stated if is_code else type_code([stated]) or _implied_type(record)
    return found


@lru_cache(1 << 12)
def detail_of(column: str) -> str:
    """The detail that a key of `Record.extra` holds, or ""."""
    if column in DETAILS:
        return column
    meaning = vendors.COLUMNS.get(key_of(column))
    return meaning.field if meaning and meaning.field in DETAILS and meaning.field != "accession" else ""


def type_code(names: Iterable[str]) -> str:
    """The RIS code for what a vendor calls a work, or ""."""
    codes = {_CODES.get(plain(name[:100])) for name in names}
    return next((code for code in vendors.TYPES if code in codes), "")


def _implied_type(record: Record) -> str:
    return type_code(record.publication_types) or ("JOUR" if record.journal or record.pmid else "GEN")

"""A citation in one line, such as "Journal. 3(1):1-9, 2020 Jan.", taken apart."""

import re

_PAGES = r"(?P<pages>[A-Za-z]{0,4}\d[\w.]*?(?:-\w+)?)(?=[,;) ]|\.?$|\. )"
_VOLUME = r"(?P<volume>\d[\w-]*(?: Suppl \w+)?)"
_ISSUE = r"(?: ?\((?P<issue>(?!pp |no pag)[^()]{1,30})\))?"
_FORMS = tuple(
    map(
        re.compile,
        (
            # Scopus: (2020) Journal, 3 (1), art. no. 5, pp. 1 - 9, Cited 2 times.
            r"\((?P<date>[12]\d{3})\) (?P<journal>.+?)(?:, (?P<volume>\d+))?(?: \((?P<issue>[^()]+)\))?"
            r"(?:, art\. no\. (?P<article_number>[^,]+))?(?:, pp?\. (?P<pages>\w+(?: ?- ?\w+)?))?"
            r"(?:[,.] Cited (?P<times_cited>\d+) times?)?[., ]*$",
            # ProQuest: Journal ; Town Vol. 3, Iss. 1, (Jan 2020): 1-9.
            r"(?P<journal>.+?) ?; [^;]*?(?: Vol\. (?P<volume>\w+),)?(?: Iss\. (?P<issue>[^,]+),)?"
            r" \((?P<date>[^()]*[12]\d{3})\): (?P<pages>[\w-]+)",
            # arXiv: Journal 3 (2020) 1-9
            r"(?P<journal>\D+?) ?(?P<volume>\d+) \((?P<date>[12]\d{3})\) (?P<pages>\w+(?:-\w+)?)$",
            # PubMed: Journal. 2020 Jan;3(1):1-9.
            r"(?P<journal>.+?)\. (?P<date>[12]\d{3}(?: [A-Z][\w -]*)?)"
            rf"(?:;{_VOLUME}?{_ISSUE})?(?::{_PAGES}|\.|$)",
            # Embase: Journal (2020) 3:1 (1-9)
            r"(?P<journal>.+?) \((?P<date>[12]\d{3})\)(?: (?P<volume>\d+))?"
            r"(?::(?P<issue>(?:(?! Article N)[^(.])+))?"
            r"(?: ?\((?P<pages>[\w-]+)\))?",
            # Ovid: Journal. 3(1):1-9, January 2020, or Journal. 3 (1) (pp 1-9), 2020
            rf"(?P<journal>.+?)\. (?:Vol\.? ?)?{_VOLUME}{_ISSUE}(?:(?::| \(pp ){_PAGES})?(?![\w-])",
        ),
    )
)
_DATE = re.compile(
    r"[,)] ((?:[A-Z][a-z]+ )?(?:\d\d?,? )?(?:1[5-9]|20)\d\d(?: [A-Z][a-z]{2}(?: \d\d?)?)?)\b(?![-(])"
)
_LONGEST = 1000  # characters that are looked at


def parts_of(citation: str) -> dict[str, str]:
    """Those of journal, date, volume, issue and pages that it shows."""
    citation = " ".join(citation[:_LONGEST].split())
    found = next(filter(None, (form.match(citation) for form in _FORMS)), None)
    parts = {name: text.strip() for name, text in found.groupdict().items() if text} if found else {}
    if "date" not in parts and (dates := _DATE.findall(citation)):
        parts["date"] = dates[-1]
    if parts:
        parts["journal"] = parts.get("journal", citation.split(". ")[0]).split(". Conference: ")[0]
    return parts

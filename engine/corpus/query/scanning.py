"""Cut a query into tokens. Besides our own syntax, it may have that of PubMed, Ovid, Embase or Scopus."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from engine.corpus.query import fields
from engine.corpus.query.fields import Field
from engine.corpus.query.tree import QueryError

OPERATORS = ("AND", "OR", "NOT")
_USUAL_GAP = 10  # of a NEAR without a number
_END = r"(?=[\s)]|$)"
_APART = r'(?=[\s()"]|$)'
_CODES = rf"(?i:{'|'.join(fields.OVID_CODES)})(?:, ?[a-zA-Z]{{2}})*"
_SUFFIX = "|".join(
    [
        rf"\[(?P<tag>[^\[\]]{{1,40}})\](?:{_END}|(?=:|AND|OR|NOT))",
        # Without its last full stop, one code alone is too like the end of "bmj.au".
        rf"(?:\.(?={_CODES}\.|\w\w,|(?i:ti|ab|mp|tw){_END})|:)(?P<codes>{_CODES})\.?{_END}",
        rf"(?<=\S)/(?P<slash>exp|de|mj|){_END}",
        rf'(?<=")~(?P<slop>\d{{1,6}}){_END}',
    ]
)
_BEFORE_SUFFIX = re.sub(r"\?P<\w+>", "?:", _SUFFIX)
_TOKEN = re.compile(
    "|".join(
        [
            r"(?P<doi>(?i:doi:\s?|https?://(?:dx\.)?doi\.org/)?10\.\d{4,9}/(?:[^\s()\[\"]|\([^\s()]*\))+)",
            r"(?i:pmid(?::\s?|\s)|https?://pubmed\.ncbi\.nlm\.nih\.gov/)(?P<pmid>\d+)/?",
            _SUFFIX,
            rf"(?P<operator>AND|OR|NOT|\|\|?){_APART}",
            rf"(?P<near>(?i:near|next|w|pre|onear)/\d{{1,6}}|(?i:adj|near)\d{{1,6}}|NEAR|NEXT|ADJ){_APART}",
            r'(?P<prefix>[^\W\d][\w-]*|"[^"]+"):(?=[^\s/:)])(?!' + _CODES + r"(?=,))",
            r"(?P<call>(?:TS|TI|AB|AU|AK|SO|PY|DO|ALL) ?=|"
            r"(?:TITLE(?:-ABS(?:-KEY)?)?|ABS|KEY|AUTHKEY|AUTH|SRCTITLE|ALL) ?(?=\())",
            # An unclosed quote runs to the end, so that a query can be searched while it is typed.
            r'\*?"(?P<phrase>[^"]*)"?(?P<star>\*?)',
            r"(?<!\w)'(?P<single>[^']+)'(?=[:/])",
            # Brackets that pair up within a word are part of it: benzo(a)pyrene, (S)-ketamine.
            r'(?P<word>(?:[^\s()"]|\([^\s()"]+\)(?=[-\w])(?!AND|OR|NOT))'
            rf'(?:(?!{_BEFORE_SUFFIX})(?:[^\s()"]|\([^\s()"]*\)))*)',
            r"(?P<bracket>[()])",
        ]
    )
)
_LINES = re.compile(
    r"(?<!\S)\(*#\d+\)* (?i:and|or|not) \(*#\d|^\(*\d\d? (?:and|or|not) \(*\d\d?(?:\)| and | or | not |$)"
    r"|\b(?i:or|and)/\d+[-,]\d|^limit \d+ to |^#\d+ (?:AND|OR|NOT) |\b(?:AND|OR|NOT) #\d+$"
)
_YEAR_RANGE = re.compile(
    r'"?(\d{4})[\d/]*"?(?:\[[^\]]+\])? ?: ?"?(\d{4})[\d/]*"?(?=\[(?i:dp|pdat|date - publication)\])'
)


class Word(NamedTuple):
    text: str
    quoted: bool = False
    doubt: str = ""


class Nearness(NamedTuple):
    typed: str
    gap: int
    ordered: bool


class Prefix(NamedTuple):
    name: str


class Suffix(NamedTuple):
    field: Field
    ovid: bool = False


Token: TypeAlias = Word | Nearness | Prefix | Suffix | str  # a string is an operator or a bracket


def scan(query: str) -> list[Token]:
    if _LINES.search(query):
        raise QueryError("refers to the lines of a search history. Put each line's own text in its place")
    query = _YEAR_RANGE.sub(r"\1-\2", re.sub("[“”„]", '"', query).replace("\0", " "))
    return [token for match in _TOKEN.finditer(query) for token in _tokens(match)]


def _tokens(match: re.Match[str]) -> Iterator[Token]:
    kind = "phrase" if match.lastgroup == "star" else match.lastgroup or ""
    text = match[kind]
    match kind:
        case "doi":
            yield from (Prefix("doi"), Word(text[text.index("10.") :].rstrip(".,;"), quoted=True))
        case "pmid":
            yield from (Prefix("pmid"), Word(text, quoted=True))
        case "tag" if field := fields.pubmed_tag(text):
            yield Suffix(field)
        case "tag":
            yield from _word(text, doubt=f"has the tag [{text}], which names no field that is known here")
        case "codes":
            yield Suffix(fields.ovid_codes(text), ovid=match[0][0] == ".")
        case "slash":
            yield Suffix(fields.HEADING._replace(explode=text == "exp", major=text == "mj"), ovid=not text)
        case "slop":
            yield Suffix(Field(gap=int(text)))
        case "operator" | "bracket":
            yield "OR" if "|" in text else text
        case "near":
            yield nearness(text)
        case "prefix" | "call":
            yield Prefix(text.strip('"= '))
        case "phrase":
            yield from _word(text + match["star"], quoted=True)
        case "single":
            yield from _word(text, quoted=True)
        case _:
            yield from _word(text, doubt=_doubt(text))


def nearness(typed: str) -> Nearness:
    """Ovid's adj3 allows two words between, and the NEAR/3 of Web of Science three."""
    name, number = typed.lower().rstrip("/0123456789"), re.sub(r"\D", "", typed)
    if name in ("adj", "next"):
        return Nearness(typed, max(int(number or 1) - 1, 0), name == "next" or not number)
    return Nearness(typed, int(number or _USUAL_GAP), name in ("pre", "onear"))


def _word(text: str, *, quoted: bool = False, doubt: str = "") -> Iterator[Word]:
    if any(map(str.isalnum, text)):
        text = re.sub(r"(?<=[^\W\d])\$(\d?)(?!\w)", lambda found: "?" * int(found[1] or 0) or "*", text)
        yield Word(text, quoted, doubt)


def _doubt(word: str) -> str:
    """Why a word that no record has is probably some database's syntax."""
    if re.match(r"[-!][^\W\d][\w-]*:", word):
        return f"has {word}. To leave records out, write NOT {word[1:]}"
    if re.fullmatch(r".*[a-z]{3}/[a-z]{2}(,[a-z]{2})*,?", word):
        return f'has {word}. If that is a subheading, write it in full: "Asthma/drug therapy"[mh]'
    if re.search(r"\.[a-z]{2}(,[a-z]{2})*\.$|[<=>~^{}\[\]]|^[A-Z-]{2,}\(|^[A-Z]+/\d+$", word):
        return f"has {word}, which no record has as text, and which is no syntax that is known here"
    return ""

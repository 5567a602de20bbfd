"""Reports: where to get one, the file that is attached to it, and the study that it is of."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from engine.corpus.matching.citation import letters
from engine.errors import InputError, ThematicError
from engine.records import Record
from engine.review.deciding import judgements, named
from engine.review.decisions import FILE, FULL_TEXT, STUDY, TEAM, checked_text, counted
from engine.review.events import Said
from engine.review.review import Review
from engine.review.seen import Seen
from engine.review.tables import short_name
from engine.store.scratch import scratch

FOLDER = "files"
_STORED_NAME = re.compile(r"[0-9a-f]{16}(\.\w{1,8})?")
_TITLE_LETTERS = 30  # reference managers cut a title short in a file's name
_LEAST_TITLE_LETTERS = 12  # a shorter one, such as "Editorial", names too many


class FileMatches(NamedTuple):
    files: dict[int, Path]
    unmatched: list[Path]  # they fit no record, or several, or one that another file fits too


def link_to(record: Record) -> str:
    if record.doi:
        return f"https://doi.org/{quote(record.doi, safe='/()')}"
    if record.pmid:
        return f"https://pubmed.ncbi.nlm.nih.gov/{quote(record.pmid)}/"
    url = record.extra.get("url", "").split()
    return url[0] if url and url[0].startswith(("https://", "http://")) else ""


def attached(seen: Seen, number: int) -> Path | None:
    name = seen.shared(FILE, number)
    # The name may have come from another's copy, and must not lead out of the folder.
    return seen.corpus.folder.path / FOLDER / name if _STORED_NAME.fullmatch(name) else None


def attach(review: Review, files: Mapping[int, Path | None]) -> Said:
    """Copy each file into the project, named by its content. None takes a record's file off."""
    folder = review.corpus.folder
    folder.require_writable()
    said = [
        judgement
        for number, path in files.items()
        for judgement in judgements(review, TEAM, FILE, [number], _store(path, folder.path) if path else "")
    ]
    return Said.of(said, f"{'attach' if any(files.values()) else 'detach'}: {named(review, list(files))}")


def match_folder(seen: Seen, folder: Path) -> FileMatches:
    """By a DOI, PMID, id or title in a file's name, or among the reports sought by author and year."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    fits: dict[Path, list[tuple[int, int]]] = {path: [] for path in paths}
    names = [(path, letters(path.stem), set(re.split(r"[\W_]+", path.stem.casefold()))) for path in paths]
    sought = seen.pool(FULL_TEXT)
    for numbers, records in seen.corpus.batches():
        for number, record in zip(numbers.tolist(), records, strict=True):
            for path, strength in _fitting(record, names, is_sought=sought[number]):
                fits[path].append((strength, number))
    by_record: dict[int, list[Path]] = {}
    for path, found in fits.items():
        best = [number for strength, number in found if strength == max(found)[0]]
        if len(best) == 1:
            by_record.setdefault(best[0], []).append(path)
    files = {number: own[0] for number, own in by_record.items() if len(own) == 1}
    return FileMatches(files, [path for path in paths if path not in files.values()])


def link(review: Review, reviewer: str, numbers: Sequence[int], name: str | None = None) -> Said:
    """Make these reports, and those already linked to any of them, one study."""
    studies = review.seen_by(reviewer).all_shared(STUDY)
    joined = [studies[number] for number in numbers if number in studies]
    members = list(dict.fromkeys([*numbers, *(number for number in studies if studies[number] in joined)]))
    name = checked_text("study's name", name or "") or next(iter(joined), "")
    if not name:
        if len(members) < 2:
            raise ThematicError("Linking needs two reports, or the name of a study.")
        first = review.corpus.get(members[0])
        # The name is all that makes a study, so it must be one that no other has, in any copy.
        name = f"{short_name(first)} ({first.id})" if first.authors else first.id
    said = judgements(review, TEAM, STUDY, members, name)
    return Said.of(said, f"link {counted(len(members), 'report')} as the study {name}")


def unlink(review: Review, numbers: Sequence[int]) -> Said:
    return Said.of(
        judgements(review, TEAM, STUDY, np.asarray(numbers), ""), f"unlink: {named(review, numbers)}"
    )


def copy_files(source: Path, target: Path) -> None:
    """Bring over the attached files of one project folder that another lacks."""
    for path in sorted((source / FOLDER).glob("*")):
        if (
            _STORED_NAME.fullmatch(path.name)
            and not path.is_symlink()
            and not (target / FOLDER / path.name).exists()
        ):
            _store(path, target)


def _store(path: Path, project: Path) -> str:
    try:
        with path.open("rb") as file:
            ending = path.suffix.lower() if re.fullmatch(r"\.\w{1,8}", path.suffix) else ""
            name = file_digest(file, "sha256").hexdigest()[:16] + ending
    except OSError as error:
        raise InputError(str(path), error.strerror or "it cannot be read") from None
    (project / FOLDER).mkdir(exist_ok=True)
    with scratch(project) as draft:
        shutil.copyfile(path, draft / name)
        with (draft / name).open("r+b") as copy:
            os.fsync(copy.fileno())
        (draft / name).replace(project / FOLDER / name)
    return name


def _fitting(
    record: Record, names: list[tuple[Path, bytes, set[str]]], *, is_sought: bool
) -> list[tuple[Path, int]]:
    """The files whose names fit a record, each with how surely."""
    doi, title, own_id = letters(record.doi), letters(record.title), letters(record.id)
    cited = set(re.split(r"\W+", short_name(record).casefold())) if is_sought and record.authors else set()
    found = []
    for path, spelt, words in names:
        if (
            (doi and spelt.endswith(doi))
            or spelt == own_id
            or (len(record.pmid) > 4 and record.pmid in words)
        ):
            found.append((path, 4))
        elif len(title) >= _LEAST_TITLE_LETTERS and title[:_TITLE_LETTERS] in spelt:
            found.append((path, 3 if title in spelt else 2))
        elif len(cited) > 1 and (cited <= words or spelt == letters(short_name(record))):
            found.append((path, 1))
    return found

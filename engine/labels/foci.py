"""The vocabularies that a project keeps in its `foci` folder.

A person's focus is one file of two JSON lines: what it is, and then its concepts or its branches of MeSH.
A newer MeSH lies beside them, as a table of descriptors that override the shipped ones.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from engine.corpus.columns import FIELDS, name_key
from engine.errors import NotFoundError, ProjectError, ThematicError
from engine.jobs import Job
from engine.labels import mesh, shipped
from engine.labels.model import GENERAL, NAMES, SHIPPED
from engine.store.cache import Arrays
from engine.store.folder import Folder
from engine.store.scratch import write_atomically, write_synced

if TYPE_CHECKING:
    from engine.labels.vocabulary import Vocabulary

LONGEST_NAME = 40
_SUFFIX, _EDITION = ".jsonl", "mesh.json"


class FocusExistsError(ThematicError):
    pass


class OwnFocus(NamedTuple):
    name: str
    source: str
    digest: str
    path: Path

    def body(self) -> dict[str, Any]:
        """Either `concepts`, with their synonyms, or the roots of some branches of `mesh`."""
        return _line(self.path, 1)

    @property
    def is_branch(self) -> bool:
        return self.source.startswith("MeSH: ")


class StoredFoci(NamedTuple):
    """What the folder held at one moment."""

    folder: Folder
    own: Mapping[str, OwnFocus]
    edition: str
    table: str  # the file of a newer MeSH, if any

    @property
    def digest(self) -> str:
        """Of the vocabulary that comes from MeSH and HGNC."""
        return f"{shipped.digest()} {self.table}"

    def descriptors(self) -> list[mesh.Descriptor]:
        return list({row.id: row for row in (*mesh.read_table(shipped.MESH), *self.updated())}.values())

    def updated(self) -> list[mesh.Descriptor]:
        return mesh.read_table(_path(self.folder) / self.table) if self.table else []

    def vocabulary(self, own: OwnFocus | None = None) -> Vocabulary:
        """That of a person's list, or else the one that the shipped foci and all branches of MeSH share."""
        from engine.labels.vocabulary import Vocabulary, pack

        def derive() -> Arrays:
            from engine.labels.making.derivation import derive

            return derive(self.descriptors(), np.load(shipped.COMPANY))

        def read(own: OwnFocus) -> Vocabulary:
            from engine.labels.files import as_concepts

            concepts = as_concepts(own.body()["concepts"])
            return Vocabulary(pack(concepts, len(concepts)))

        cache = self.folder.cache
        if own:
            return cache.value(f"vocabulary {own.name}", own.digest, lambda: read(own))
        if not self.table:
            return shipped.vocabulary()
        return cache.value(
            "vocabulary", self.digest, lambda: Vocabulary(cache.arrays("vocabulary", self.digest, derive))
        )


def stored_foci(folder: Folder) -> StoredFoci:
    """As they are now: another process may have added or removed one."""
    path = _path(folder)
    files = sorted(file for file in path.iterdir() if file.name[0] != ".") if path.is_dir() else []

    def read() -> StoredFoci:
        heads = {file: _line(file, 0) for file in files if file.suffix == _SUFFIX}
        own = (OwnFocus(head["name"], head["source"], head["digest"], file) for file, head in heads.items())
        newer = _line(path / _EDITION, 0) if path / _EDITION in files else {}
        by_name = {focus.name: focus for focus in sorted(own)}
        return StoredFoci(folder, by_name, newer.get("edition", shipped.MESH_EDITION), newer.get("table", ""))

    stamps = tuple((file.name, (status := file.stat()).st_mtime_ns, status.st_ino) for file in files)
    return folder.cache.value("foci", stamps, read)


def add_focus(
    folder: Folder, name: str, file: Path | None, branches: Sequence[str], *, replace: bool
) -> tuple[str, int]:
    """Store a vocabulary file, or branches of MeSH. Returns the focus's name and its number of concepts."""
    from engine.labels.files import read_vocabulary

    folder.require_writable()
    name, stored = " ".join(name.split()), stored_foci(folder)
    if not 0 < len(name_key(name)) <= LONGEST_NAME or not name.isprintable():
        raise ThematicError(f"A focus needs a name of 1 to {LONGEST_NAME} printable characters.")
    for other in (GENERAL, *SHIPPED, NAMES, *FIELDS, *stored.own):
        if name_key(other) == name_key(name) and other not in stored.own:
            raise ThematicError(f"{other} comes with Thematic. Choose another name.")
        if name_key(other) == name_key(name) and not replace:
            raise FocusExistsError(f"There is a focus called {other}.")
    if bool(file) == bool(branches):
        raise ThematicError("A focus is made from either a file or branches of MeSH. Give one of them.")
    body: dict[str, Any]
    if file:
        body, source = {"concepts": read_vocabulary(file)}, file.name.replace("MeSH: ", "MeSH ")
        size = len(body["concepts"])
    else:
        descriptors = stored.descriptors()
        body = {"mesh": [root for wanted in branches for root in mesh.roots_of(descriptors, wanted)]}
        source, size = f"MeSH: {'; '.join(branches)}", len(mesh.branch(descriptors, body["mesh"]))
    line = json.dumps(body)
    head = {"name": name, "source": source, "digest": blake2b(line.encode(), digest_size=8).hexdigest()}
    _path(folder).mkdir(exist_ok=True)
    write_atomically(_path(folder) / f"{file_name(name)}{_SUFFIX}", f"{json.dumps(head)}\n{line}\n")
    return name, size


def remove_focus(folder: Folder, name: str) -> str:
    folder.require_writable()
    own = stored_foci(folder).own
    for focus in own.values():
        if name_key(focus.name) == name_key(name):
            focus.path.unlink()
            return focus.name
    yours = f"Give the whole name of one of yours: {', '.join(own)}." if own else "You have added none."
    raise NotFoundError(f"Only a focus that you added can be removed, and '{name}' is not one. {yours}")


def update_mesh(folder: Folder, source: str | Path | None, job: Job) -> tuple[str, int, int]:
    """Take in NLM's descriptor file. Returns its edition, its descriptors, and how many are new."""
    from engine.labels.download import ADDRESS, download

    folder.require_writable()
    if source is None or str(source).startswith(("http://", "https://")):
        with TemporaryDirectory() as scratch:
            name = download(str(source or ADDRESS), Path(scratch, "mesh"), job)
            fresh = mesh.read_xml(Path(scratch, "mesh"), name, job)
    else:
        name, fresh = Path(source).name, mesh.read_xml(Path(source), str(source), job)
    stored, path = stored_foci(folder), _path(folder)
    known = {row.id for row in stored.descriptors()}
    table = mesh.table_bytes({row.id: row for row in (*stored.updated(), *fresh)}.values())
    year = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name)
    edition = f"MeSH {year[0]}" if year else f"{shipped.MESH_EDITION} and {name}"
    head = {"edition": edition, "table": f"mesh-{blake2b(table, digest_size=8).hexdigest()}.tsv.xz"}
    job.check()
    path.mkdir(exist_ok=True)
    if head["table"] != stored.table:
        write_synced(path / head["table"], table)
    write_atomically(path / _EDITION, json.dumps(head))
    for old in set(path.glob("mesh-*.tsv.xz")) - {path / head["table"]}:
        old.unlink()
    return edition, len(fresh), sum(row.id not in known for row in fresh)


def file_name(name: str) -> str:
    """Safe on any file system, whatever the name holds."""
    readable = "".join(letter for letter in name_key(name) if letter.isascii() and letter.isalnum())
    return f"{readable[:LONGEST_NAME]}-{zlib.crc32(name_key(name).encode()):08x}"


def _path(folder: Folder) -> Path:
    return folder.path / "foci"


def _line(path: Path, number: int) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8") as file:
            return dict(json.loads([file.readline() for _ in range(number + 1)][-1]))
    except (ValueError, TypeError) as error:
        raise ProjectError(f"{path}: this file is damaged. Delete it, and add the focus again.") from error

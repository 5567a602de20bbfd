"""The foci of a project: those that ship, and those that the project stores in its `foci` folder.

A person's focus is one file of two JSON lines: what it is, and then its concepts or its branches of MeSH.
Descriptors from `focus update` lie beside them, as a table that overrides the shipped one.
"""

import json
import os
import re
import zlib
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import NotFoundError, ProjectError, ThematicError
from engine.jobs import Job
from engine.labels import shipped
from engine.labels.model import FIELDS, GENERAL, SHIPPED, Focus
from engine.lazy import cached_property
from engine.store import cache
from engine.store.folder import Folder, write_atomically

if TYPE_CHECKING:
    from engine.labels.mesh import Descriptor
    from engine.labels.vocabulary import Vocabulary

VERSION = 1  # raise it when the same vocabulary would match other records
_SUFFIX, _EDITION = ".jsonl", "mesh.json"
LONGEST_NAME = 40


def folded(name: str) -> str:
    return " ".join(name.replace("-", " ").replace("_", " ").casefold().split())


class Foci:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._path = folder, folder.path / "foci"
        self._stamp: list[tuple[str, int]] | None = None
        self._own: dict[str, dict[str, str]] = {}
        self._edition: dict[str, str] = {}

    def all(self) -> list[Focus]:
        self._refresh()
        mesh = f"{self._edition.get('edition', shipped.MESH_EDITION)}, {shipped.NLM_CREDIT}"
        return [
            Focus(GENERAL, "general", "the records' own words and phrases"),
            *(Focus(name, "shipped", shipped.HGNC_CREDIT if name == "Genes" else mesh) for name in SHIPPED),
            *(Focus(name, "field", "the records") for name in FIELDS),
            *(Focus(name, "own", head["source"]) for name, head in sorted(self._own.items())),
        ]

    def get(self, name: str) -> Focus:
        """By its name in any case, or by the start of it."""
        foci, wanted = self.all(), folded(name)
        found = [focus for focus in foci if folded(focus.name) == wanted] or [
            focus for focus in foci if wanted and folded(focus.name).startswith(wanted)
        ]
        if len(found) != 1:
            raise NotFoundError(
                f"There is no focus '{name}'. The foci are {', '.join(f.name for f in foci)}."
            )
        return found[0]

    def digest(self, focus: Focus) -> str:
        """Changes with whatever decides which records have which of its concepts."""
        own = self._own[focus.name]["digest"] if focus.kind == "own" else ""
        return f"{self._mesh_digest} {own}"

    def body(self, focus: Focus) -> dict[str, Any]:
        return _line(self._path / f"{file_name(focus.name)}{_SUFFIX}", 1)

    def add(self, name: str, file: Path | None, mesh: Sequence[str], *, replace: bool) -> tuple[Focus, int]:
        """The new focus, and how many concepts it has."""
        from engine.labels.files import read_vocabulary
        from engine.labels.mesh import branch, roots_of

        self._folder.require_writable()
        name = " ".join(name.split())
        self._require_free(name, replace)
        body: dict[str, Any]
        if bool(file) == bool(mesh):
            raise ThematicError("A focus is made from either a file or --mesh. Give one of them.")
        if file:
            body, source = {"concepts": read_vocabulary(file)}, file.name
            size = len(body["concepts"])
        else:
            descriptors = self.descriptors()
            body = {"mesh": [root for wanted in mesh for root in roots_of(descriptors, wanted)]}
            source, size = f"MeSH: {'; '.join(mesh)}", len(branch(descriptors, body["mesh"]))
        line = json.dumps(body)
        head = {"name": name, "source": source, "digest": blake2b(line.encode(), digest_size=8).hexdigest()}
        self._path.mkdir(exist_ok=True)
        write_atomically(self._path / f"{file_name(name)}{_SUFFIX}", f"{json.dumps(head)}\n{line}\n")
        self._stamp = None
        return self.get(name), size

    def remove(self, name: str) -> Focus:
        self._folder.require_writable()
        focus = self.get(name)
        if focus.kind != "own":
            raise ThematicError(
                f"{focus.name} comes with Thematic. Only a focus that you added can be removed."
            )
        if folded(focus.name) != folded(name):
            raise NotFoundError(f"There is no focus '{name}'. To remove {focus.name}, give its whole name.")
        (self._path / f"{file_name(focus.name)}{_SUFFIX}").unlink()
        return focus

    def update(self, source: str | Path | None, job: Job) -> tuple[str, int, int]:
        """Take in NLM's descriptor file. Returns its edition, its descriptors, and how many are new."""
        from tempfile import TemporaryDirectory

        from engine.labels import mesh
        from engine.labels.download import ADDRESS, download

        self._folder.require_writable()
        if source is None or str(source).startswith(("http://", "https://")):
            with TemporaryDirectory() as scratch:
                name = download(str(source or ADDRESS), Path(scratch, "mesh"), job)
                fresh = mesh.read_xml(Path(scratch, "mesh"), name, job)
        else:
            name, fresh = Path(source).name, mesh.read_xml(Path(source), str(source), job)
        job.report("Deriving the foci")
        known = {row.id: row for row in self.descriptors()}
        table = mesh.table_bytes({row.id: row for row in (*self._updated(), *fresh)}.values())
        year = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name)
        edition = f"MeSH {year[0]}" if year else f"{shipped.MESH_EDITION} and {name}"
        head = {"edition": edition, "table": f"mesh-{blake2b(table, digest_size=8).hexdigest()}.tsv.xz"}
        job.check()
        self._path.mkdir(exist_ok=True)
        if head["table"] != self._edition.get("table"):
            with (self._path / head["table"]).open("wb") as file:
                file.write(table)
                file.flush()
                os.fsync(file.fileno())
        write_atomically(self._path / _EDITION, json.dumps(head))
        for old in set(self._path.glob("mesh-*.tsv.xz")) - {self._path / head["table"]}:
            old.unlink()
        self._stamp = None
        return edition, len(fresh), sum(row.id not in known for row in fresh)

    def descriptors(self) -> "list[Descriptor]":
        from engine.labels.mesh import read_table

        return list({row.id: row for row in (*read_table(shipped.MESH), *self._updated())}.values())

    def vocabulary(self) -> "Vocabulary":
        """Of all the foci that come from MeSH and HGNC."""
        self._refresh()
        if not self._edition:
            return shipped.load()
        from engine.labels.derivation import derive

        return cache.cached(self._folder, "vocabulary", self._mesh_digest, lambda: derive(self.descriptors()))

    @property
    def _mesh_digest(self) -> str:
        return f"{VERSION} {self._shipped_digest} {self._edition.get('table')}"

    @cached_property
    def _shipped_digest(self) -> int:
        return zlib.crc32(shipped.PACKED.read_bytes())

    def _updated(self) -> "list[Descriptor]":
        from engine.labels.mesh import read_table

        self._refresh()
        return read_table(self._path / self._edition["table"]) if self._edition else []

    def _require_free(self, name: str, replace: bool) -> None:
        if not 0 < len(folded(name)) <= LONGEST_NAME or not name.isprintable():
            raise ThematicError(f"A focus needs a name of 1 to {LONGEST_NAME} printable characters.")
        for focus in self.all():
            if folded(focus.name) == folded(name) and focus.kind != "own":
                raise ThematicError(f"{focus.name} comes with Thematic. Choose another name.")
            if folded(focus.name) == folded(name) and not replace:
                raise ThematicError(f"There is a focus called {focus.name}. Replace it with --force.")

    def _refresh(self) -> None:
        """Another process may have added or removed a focus."""
        files = [file for file in self._path.iterdir() if file.name[0] != "."] if self._path.is_dir() else []
        stamp = sorted((file.name, file.stat().st_mtime_ns) for file in files)
        if stamp != self._stamp:
            heads = [_line(file, 0) for file in files if file.suffix == _SUFFIX]
            self._own = {head["name"]: head for head in heads}
            self._edition = _line(self._path / _EDITION, 0) if self._path / _EDITION in files else {}
            self._stamp = stamp


def file_name(name: str) -> str:
    """Safe on any file system, whatever the name holds."""
    readable = "".join(letter for letter in folded(name) if letter.isascii() and letter.isalnum())
    return f"{readable}-{zlib.crc32(folded(name).encode()):08x}"


def _line(path: Path, number: int) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8") as file:
            return dict(json.loads([file.readline() for _ in range(number + 1)][-1]))
    except (ValueError, TypeError) as error:
        raise ProjectError(f"{path}: this file is damaged. Delete it, and add the focus again.") from error

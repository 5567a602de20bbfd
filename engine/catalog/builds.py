"""Numbered builds in a folder, of which one is current."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.catalog.build_files import StoredBuild
from engine.errors import BusyError, NotFoundError, ProjectError
from engine.store.folder import Folder
from engine.store.scratch import write_atomically

_KEPT_BUILDS, _KEPT_SELECTIONS = 3, 20
_STATE = "current.json"


def _numbered(path: Path) -> list[int]:
    return sorted(int(entry.name) for entry in path.glob("*") if entry.name.isdecimal())


class BuildStore:
    """The collection's builds, or with `selection` those of one stored selection."""

    def __init__(self, folder: Folder, selection: int | None = None) -> None:
        self._folder = folder
        self._selections = folder.builds / "selections"
        self.path = folder.builds if selection is None else self._selections / str(selection)

    def history(self) -> list[int]:
        """The versions of the builds kept, from the current one back."""
        return self._state()[0]

    def issued(self) -> dict[str, int]:
        """The highest id of each prefix that any build, kept or not, has had."""
        return self._state()[1]

    def current(self) -> StoredBuild | None:
        while history := self.history():
            try:
                return StoredBuild(self.path / str(history[0]))
            except ProjectError:
                if self.history() == history:  # otherwise a builder replaced it just now
                    raise
        return None

    def kept(self) -> list[StoredBuild]:
        """The builds that can be read, from the current one back."""
        builds = []
        for version in self.history():
            with suppress(ProjectError):
                builds.append(StoredBuild(self.path / str(version)))
        return builds

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the one builder. The system lets go of the lock when its holder dies."""
        from filelock import FileLock, Timeout

        self._folder.require_writable()
        try:
            held = FileLock(self.path / "builder.lock").acquire(blocking=False)
        except Timeout:
            raise BusyError(
                f"{self._folder.path}: another build of this project is running. Wait for it, or stop it."
            ) from None
        with held:
            yield

    def add(
        self, write: Callable[[Path], None], issued: dict[str, int], earlier: list[int], place: int
    ) -> None:
        """Have `write` fill a new folder, and put it at `place` among the `earlier` builds. 0 is current."""
        version = max(self.history(), default=0) + 1
        self._prune()  # what a killed build left
        try:
            write(self.path / str(version))
            self._set_state([*earlier[:place], version, *earlier[place:]][:_KEPT_BUILDS], issued)
        finally:
            self._prune()

    def restore(self, number: int) -> None:
        versions = {build.number: build.version for build in self.kept()}
        if number not in versions:
            kept = ", ".join(map(str, sorted(versions))) or "none"
            raise NotFoundError(f"There is no build {number}. The builds kept are: {kept}.")
        self._set_state([versions.pop(number), *versions.values()], self.issued())

    def selections(self) -> list[int]:
        return [n for n in _numbered(self._selections) if (self._selections / str(n) / _STATE).exists()]

    def new_selection(self) -> int:
        """Claim a number that no selection has had. The oldest selections make way."""
        self._folder.require_writable()
        while True:
            number = max(_numbered(self._selections), default=0) + 1
            with suppress(FileExistsError):
                (self._selections / str(number)).mkdir(parents=True)
                break
        for old in _numbered(self._selections)[:-_KEPT_SELECTIONS]:
            shutil.rmtree(self._selections / str(old), ignore_errors=True)
        return number

    def _state(self) -> tuple[list[int], dict[str, int]]:
        try:
            state = json.loads((self.path / _STATE).read_bytes())
            return state["history"], state["issued"]
        except FileNotFoundError:
            return [], {}
        except (ValueError, KeyError, TypeError):
            return _numbered(self.path)[::-1], {}

    def _set_state(self, history: list[int], issued: dict[str, int]) -> None:
        write_atomically(self.path / _STATE, json.dumps({"history": history, "issued": issued}))

    def _prune(self) -> None:
        for version in set(_numbered(self.path)) - set(self.history()):
            shutil.rmtree(self.path / str(version), ignore_errors=True)

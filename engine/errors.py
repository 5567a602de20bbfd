"""Errors whose message is one line, written for the person who caused them."""


class ThematicError(Exception):
    """Anything that the person can put right. Interfaces show the message and no traceback."""


class InputError(ThematicError):
    """A file that cannot be read."""

    def __init__(self, file: str, cause: str, place: str = "") -> None:
        super().__init__(", ".join(filter(None, (file, place))) + f": {cause}")
        self.file, self.cause, self.place = file, cause, place


class NoTextColumnError(InputError):
    """A table without the column that was named, or with none known to hold titles or abstracts."""


class NumberListError(InputError):
    """A file of numbers alone, which may be PMIDs to fetch."""


class AlreadyExistsError(ThematicError):
    """A file that would be replaced."""


class UnknownFormatError(ThematicError):
    """An export whose format is not known."""


class NotFoundError(ThematicError):
    """An id or a name that the project does not have."""


class ProjectError(ThematicError):
    """A project that cannot be opened or changed."""


class BusyError(ProjectError):
    """Another process is building the project, or writing to it."""


class NoProjectError(ProjectError):
    """A path that holds no project. Each interface adds how to make one, as it does for the next two."""


class NoRecordsError(ProjectError):
    def __init__(self) -> None:
        super().__init__("The project has no records.")


class NotBuiltError(ProjectError):
    """The project has no themes, or its build is damaged."""


class CancelledError(ThematicError):
    def __init__(self) -> None:
        super().__init__("Cancelled.")

"""The keys of the start screen, the file picker and the queue of near matches."""

from functools import partial

from thematic_tui.keys.model import Key

_start = partial(Key, "start", group="Starting", shown=True)
_files = partial(Key, "files", group="Choosing files", shown=True)
_near = partial(Key, "duplicates", group="Near matches", shown=True)

KEYS = [
    _start("files", "f", "files", "Choose exported files, a folder of texts or a project"),
    _start("pubmed", "p", "PubMed", "Fetch the records that a PubMed query finds"),
    _start("demo", "d", "demo", "Explore the fictional sample records"),
    _files("take", "i", "import", "Import the marked files, or the file or folder under the cursor"),
    _files("parent", "backspace,left,h", "up", "Go to the folder above"),
    _files("path", "t,~", "type a path", "Type the path of a file or folder"),
    _near("same", "y", "same paper", "Join the two records"),
    _near("different", "n", "different", "Keep them as two records"),
    _near("all_same", "Y", "all like it", "Join every pair that waits for the same reason as this one"),
    _near("undo", "u", "undo", "Take back your last answer"),
    _near("joins", "v", "joins", "List the records that were joined, and split one"),
]

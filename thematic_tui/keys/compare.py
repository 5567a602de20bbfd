"""The keys of the comparison."""

from thematic_tui.keys.model import Key

KEYS = [Key("compare", "export", "e", "CSV", "Save the differences as CSV", True, group="Compare")]

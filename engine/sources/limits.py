"""What is refused, so that a damaged or hostile file cannot take all memory or time."""

RECORD_CHARACTERS = 16_000_000
NESTING = 256  # of XML elements, which libxml2 enforces, and of JSON and BibTeX brackets
ARCHIVE_DEPTH = 4
EXPANSION = 500  # real exports unpack to less than 30 times their size
EXPANSION_GRACE = 32_000_000  # bytes that any archive may unpack to
WHOLE_DOCUMENT = 500_000_000  # characters of what cannot be streamed: RDF, or JSON that wraps its records
SHEET_CELLS = 100_000_000

TOO_LONG = f"a record is longer than the limit of {RECORD_CHARACTERS:,} characters"
TOO_DEEP = f"it is nested deeper than the limit of {NESTING}"
EXPANDS = f"it unpacks to more than {EXPANSION} times its size, which is the limit"
TOO_MANY_CELLS = (
    f"a sheet spans more than the limit of {SHEET_CELLS:,} cells, or nearly all of them are empty"
)
TOO_LONG_A_DOCUMENT = f"it cannot be streamed, and is longer than the limit of {WHOLE_DOCUMENT:,} characters"

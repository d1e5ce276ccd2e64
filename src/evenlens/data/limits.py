"""The largest inputs that evenlens accepts. Each is far above real use; docs/inputs.md lists them."""

MAX_PIXELS = 120_000_000
MAX_ENCODED_PIXELS = 25_000_000  # a larger image is reduced before a model's preprocessing copies it
MAX_METADATA_BYTES = 64 * 2**20
MAX_IMAGE_BYTES = 256 * 2**20
MAX_ARCHIVE_BYTES = 2**40
MAX_TEXT_BYTES = 2 * 2**30
MAX_PAGE_BYTES = 8 * 2**20
MAX_EXPORT_BYTES = 256 * 2**20  # of XML, and of any data file that is found in a folder
MAX_SHEET_CELLS = 100_000_000
MAX_CELLS_PER_FILLED = 20
ALWAYS_READ_CELLS = 2_000_000
MAX_GROUPS = 100
MAX_VARIANTS = 20
MAX_CLASSES = 50_000
MAX_CAPTION_CHARACTERS = 10_000
MAX_JSON_DEPTH = 100
MAX_HEADER_ROW = 50

# Pictures hardly compress, and tables about ten times. Small files may compress as well as they like.
MAX_PACKING_RATIO = 100
ALWAYS_UNPACKED_BYTES = 128 * 2**20


def unpacked_limit(packed_bytes: int, ceiling: int) -> int:
    """How many bytes a compressed file of this size may unpack to."""
    return min(ceiling, max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed_bytes))

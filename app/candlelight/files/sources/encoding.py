"""Text as people's programs save it."""

import math

from charset_normalizer import from_bytes

# In order of preference: a table is mostly digits, too little text to judge an encoding by its look.
ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "latin_1"]


def as_utf8(data: bytes) -> bytes:
    """The text of a table, a recipe or a study file. What is no text at all comes out with a NUL in it."""
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    decoded = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    return b"\0" if decoded is None else decoded.output()

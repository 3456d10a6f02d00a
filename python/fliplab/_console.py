"""Text that standard output can take, whatever its encoding."""

import sys

_PLAIN_MARKS = str.maketrans("▲▼−", "^v-")


def printable(text: str) -> str:
    """`text`, with plainer marks where needed: a pipe on Windows is seldom UTF-8."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if encoding.lower().startswith("utf"):
        return text
    return text.translate(_PLAIN_MARKS).encode(encoding, "replace").decode(encoding)

"""Files that carry their own checksum, so that it can never be lost, stale or another file's.

A file is made with `BLANK` somewhere in its metadata, and `seal` fills that in with a CRC of all its other bytes.
"""

import zlib

_MARK = b"durbar-crc32:"
BLANK = _MARK.decode() + "00000000"


def checksum(*parts: bytes | memoryview) -> str:
    total = 0
    for part in parts:
        total = zlib.crc32(part, total)
    return f"{total:08x}"


def seal(data: bytes) -> bytes:
    before, _, after = _split(data)
    return b"".join((before, checksum(before, after).encode(), after))


def is_intact(data: bytes) -> bool | None:
    """None if the file has no seal, like those of the first release."""
    if data.rfind(_MARK) < 0:
        return None
    before, sealed, after = _split(data)
    return sealed == checksum(before, after).encode()


def _split(data: bytes) -> tuple[memoryview, memoryview, memoryview]:
    start, view = data.rindex(_MARK) + len(_MARK), memoryview(data)
    return view[:start], view[start : start + 8], view[start + 8 :]

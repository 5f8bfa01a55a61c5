"""UTF-8 that was read in another encoding, and the characters that it stands for."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable

ANY = b"\xc2\xc3\xc4\xc5\xce\xcf\xd0\xd1\xd7\xd8\xd9" + bytes(range(0xE0, 0xF1))
WESTERN = b"\xc2\xc3\xe2"


def _windows(content: bytes) -> str:
    """Windows-1252, or Latin-1 where that has no character."""
    return content.decode("cp1252", "ignore") or content.decode("latin-1")


# What each byte became, and the first bytes that count. Only likely ones do, since a sound text
# such as "ß“" is valid UTF-8 too.
MISREADINGS: list[tuple[Callable[[bytes], str], bytes]] = [
    (_windows, ANY),
    (lambda byte: byte.decode("mac_roman"), WESTERN),
    # Misread, saved by Excel on a Mac, and misread again.
    (lambda byte: _windows(_windows(byte).encode("mac_roman", "ignore") or byte), WESTERN),
]


def garbled(text: str) -> dict[str, tuple[str, int]]:
    """Each garbled run in the text, with its character and how often it stands there."""
    found: dict[str, tuple[str, int]] = {}
    for misread, firsts in MISREADINGS if not text.isascii() else ():
        codes = {misread(bytes([byte])): byte for byte in (*range(0x80, 0xC0), *firsts)}
        later = f"[{''.join(c for c, byte in codes.items() if byte < 0xC0)}]"
        runs = (f"{misread(bytes([b]))}{later}{{{1 + (b >= 0xE0) + (b >= 0xF0)}}}" for b in firsts)
        for run, count in Counter(re.findall("|".join(runs), text)).items():
            with contextlib.suppress(UnicodeDecodeError):
                if not "\x80" <= (meant := bytes(map(codes.__getitem__, run)).decode()) < "\xa0":
                    found.setdefault(run, (meant, count))
    return found

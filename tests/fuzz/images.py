"""Small images in the formats that the conformance files lack, as seeds."""
import struct
import zlib
from collections.abc import Sequence

SIDE = 9


def png(notes: Sequence[bytes] = ()) -> bytes:
    rows = zlib.compress(b"".join(b"\0" + bytes(range(row, row + 2 * SIDE)) for row in range(SIDE)))
    header = b"IHDR" + struct.pack(">IIBBBBB", SIDE, SIDE, 16, 0, 0, 0, 0)
    chunks = [header, *(b"tEXt" + note for note in notes), b"IDAT" + rows, b"IEND"]
    body = b"".join(struct.pack(">I", len(it) - 4) + it + struct.pack(">I", zlib.crc32(it)) for it in chunks)
    return b"\x89PNG\r\n\x1a\n" + body


def tiff(bits: int, sample_format: int, channels: int, is_tiled: bool) -> bytes:
    samples = bytes(index % 61 for index in range(16 * 16 * channels * bits // 8))
    tags = {256: SIDE, 257: SIDE, 258: bits, 259: 1, 262: 1 + channels // 3, 277: channels, 284: 1, 339: sample_format}
    tags |= {322: 16, 323: 16, 324: 8, 325: len(samples)} if is_tiled else {273: 8, 278: SIDE, 279: len(samples)}
    entries = [struct.pack("<HHII", tag, 4 if tag in (273, 279, 324, 325) else 3, 1, tags[tag]) for tag in sorted(tags)]
    entries.append(struct.pack("<HHI4s", 42113, 2, 2, b"0"))
    return struct.pack("<2sHI", b"II", 42, 8 + len(samples)) + samples + struct.pack("<H", len(entries)) + b"".join(entries) + bytes(4)


def dds(dxgi_format: int) -> bytes:
    header = struct.pack("<4s7I44x2I4s20xI16x", b"DDS ", 124, 0x1007, SIDE, SIDE, 0, 0, 1, 32, 4, b"DX10", 0x1000)
    return header + struct.pack("<5I", dxgi_format, 3, 0, 1, 0) + bytes(index % 251 for index in range(SIDE * SIDE * 8))


def exr(channels: bytes, notes: Sequence[tuple[bytes, bytes, bytes]] = ()) -> bytes:
    window = struct.pack("<4i", 0, 0, SIDE - 1, SIDE - 1)
    attributes = [
        (b"channels", b"chlist", b"".join(struct.pack("<Bx4i", name, 2, 0, 1, 1) for name in channels) + b"\0"),
        (b"compression", b"compression", b"\0"),
        (b"dataWindow", b"box2i", window),
        (b"displayWindow", b"box2i", window),
        (b"lineOrder", b"lineOrder", b"\0"),
        (b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        (b"screenWindowCenter", b"v2f", bytes(8)),
        (b"screenWindowWidth", b"float", struct.pack("<f", 1)),
        *notes,
    ]
    listed = b"".join(b"%s\0%s\0%s%s" % (name, kind, struct.pack("<I", len(it)), it) for name, kind, it in attributes)
    header, count = b"v/1\x01\x02\0\0\0" + listed + b"\0", SIDE * len(channels)
    rows = [struct.pack(f"<2i{count}f", row, 4 * count, *range(count)) for row in range(SIDE)]
    offsets = [len(header) + 8 * SIDE + row * len(rows[0]) for row in range(SIDE)]
    return header + struct.pack(f"<{SIDE}Q", *offsets) + b"".join(rows)


def all_kinds() -> list[bytes]:
    kinds = [(8, 1, 3), (16, 1, 1), (16, 2, 1), (32, 3, 1)]
    radiance = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 2\n" + b"\x80" * 16
    tiffs = [tiff(*kind, is_tiled) for kind in kinds for is_tiled in (False, True)]
    return [png(), radiance, exr(b"Y"), exr(b"BGR"), *tiffs, *map(dds, [10, 28, 71, 83, 95, 98])]

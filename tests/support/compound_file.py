"""Write the compound files of [MS-CFB], in which Outlook saves messages and Office locks files."""

import struct

SECTOR, MINI_SECTOR = 512, 64
FREE, END, TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD


def compound_file(tree):
    """`tree` maps names to bytes (a stream, under 4096 bytes) or to another such mapping."""
    entries, mini_stream, mini_table = [], bytearray(), []

    def add(name, content):
        entry = {"name": name, "type": 1, "right": FREE, "child": FREE, "start": END, "size": 0}
        entries.append(entry)
        if isinstance(content, bytes):
            start = _store(content, mini_stream, mini_table, MINI_SECTOR)
            entry.update(type=2, start=start, size=len(content))
            return entry
        holder, link = entry, "child"
        for child in sorted(content, key=lambda key: (len(key), key.upper())):
            holder[link] = len(entries)
            holder, link = add(child, content[child]), "right"
        return entry

    root = add("Root Entry", tree)
    body, table = bytearray(), [TABLE]
    root.update(type=5, start=_store(mini_stream, body, table, SECTOR), size=len(mini_stream))
    directory = _store(b"".join(map(_entry, entries)), body, table, SECTOR)
    mini_start = _store(_numbers(mini_table), body, table, SECTOR)
    mini_sectors = -(-len(mini_table) // 128)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x9I",
        0x3E,
        3,
        0xFFFE,
        9,
        6,
        0,
        1,
        directory,
        0,
        4096,
        mini_start,
        mini_sectors,
        END,
        0,
    )
    return header + _numbers([0])[: SECTOR - len(header)] + _numbers(table) + bytes(body)


def _store(content, space, table, size):
    if not content:
        return END
    start, count = len(table), -(-len(content) // size)
    space += content.ljust(count * size, b"\0")
    table += [*range(start + 1, start + count), END]
    return start


def _numbers(values):
    padded = values + [FREE] * (-len(values) % 128)
    return struct.pack(f"<{len(padded)}I", *padded)


def _entry(entry):
    name = entry["name"].encode("utf-16-le")
    links = FREE, entry["right"], entry["child"]
    return struct.pack(
        "<64sHBB3I36xIQ",
        name,
        len(name) + 2,
        entry["type"],
        1,
        *links,
        entry["start"],
        entry["size"],
    )

"""Makes a profile's table of checksums a tree whose branches all lead to the same pages."""

import sqlite3
import struct
import sys
from contextlib import closing

INTERIOR_PAGE = 5
BRANCHES = 200
DEPTH = 8

with closing(sqlite3.connect(sys.argv[1])) as db:
    (root,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'checksums'").fetchone()
    (size,) = db.execute("PRAGMA page_size").fetchone()
    db.execute("UPDATE checksums SET name = ''")
    db.commit()


def interior_page(child: int) -> bytes:
    cell = struct.pack(">IB", child, 1)
    header = struct.pack(">BHHHBI", INTERIOR_PAGE, 0, BRANCHES, size - len(cell), 0, child)
    pointers = struct.pack(">H", size - len(cell)) * BRANCHES
    return (header + pointers).ljust(size - len(cell), b"\0") + cell


with open(sys.argv[1], "r+b") as file:
    data = bytearray(file.read())
    count = len(data) // size
    place = slice((root - 1) * size, root * size)
    data += data[place]
    for level in range(1, DEPTH):
        data += interior_page(count + level)
    data[place] = interior_page(count + DEPTH)
    data[28:32] = struct.pack(">I", count + DEPTH)
    file.seek(0)
    file.write(data)

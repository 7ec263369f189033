"""Damage each R file in a folder many times over, and read it with little memory to spare.

python damage.py FOLDER TIMES. Anything but a result or an InputError ends it with a traceback.
"""

import collections
import json
import random
import re
import struct
import sys
from pathlib import Path

from pycaretfolds import InputError, read_folds, read_table

SPARE_BYTES = 2**29
EXTREMES = [
    struct.pack(">i", word) for word in (0, 1, -1, 19, 238, 255, 2**24, 2**31 - 1, -(2**31))
]


def damaged(data, chance):
    at, other = chance.randrange(len(data)), chance.randrange(len(data))
    return chance.choice(
        [
            data[:at],
            data[:at] + data[at + chance.randint(1, 8) :],
            data[:at] + chance.randbytes(1) + data[at + 1 :],
            data[:at] + chance.choice(EXTREMES) + data[at + 4 :],
            data[:at] + data[other : other + 40] + data[at:],
        ]
    )


def read(path):
    return read_folds(path, n_rows=9, side="test") if "folds" in path.name else read_table(path)


def cap_memory():
    import resource

    used = 1024 * int(re.search(r"VmData:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    resource.setrlimit(resource.RLIMIT_DATA, (used + SPARE_BYTES,) * 2)


def main(folder, times):
    paths, counts = sorted(Path(folder).iterdir()), collections.Counter()
    for path in paths:
        read(path)
    cap_memory()
    for path in paths:
        whole, chance = path.read_bytes(), random.Random(path.name)
        for _ in range(int(times)):
            path.write_bytes(damaged(whole, chance))
            try:
                read(path)
                counts["read"] += 1
            except InputError as error:
                if isinstance(error.__cause__, MemoryError):
                    raise
                counts["refused"] += 1
        path.write_bytes(whole)
    print(json.dumps(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Checks that our collapsed stacks have the weights of jfrconv's.

Usage: compare_collapsed.py OURS THEIRS

The two spell frames differently, so a frame is reduced to the name of its method or function.
"""

import re
import sys
from collections import Counter
from pathlib import Path


def method(frame):
    return re.sub(r"_\[.\]$", "", frame).rsplit(".", 1)[-1]


def read(path):
    stacks = Counter()
    for line in Path(path).read_text().splitlines():
        stack, weight = line.rsplit(" ", 1)
        frames = [each for each in stack.split(";") if each not in ("[truncated]", "[no stack]")]
        stacks[tuple(map(method, frames))] += int(weight)
    return +stacks


ours, theirs = map(read, sys.argv[1:])
if not ours or ours != theirs:
    sys.exit(
        f"only we have {(ours - theirs).most_common(2)}, "
        f"and jfrconv {(theirs - ours).most_common(2)}"
    )

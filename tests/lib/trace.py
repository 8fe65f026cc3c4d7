# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The two sample traces, and what Arm's own lister makes of a snapshot."""

import json
import re
from collections import Counter

from tests.lib.process import run

# For each CPU: bytes, ranges and instructions, from the data's own README.
EXPECTED = {
    "juno": {0: (54790, 10146, 63472), 1: (1386, 13, 114), 2: (1946, 91, 640), 3: (2041, 102, 752),
             4: (210, 0, 0), 5: (210, 0, 0), None: (25, 0, 0)},
    "tc2": {0: (10873, 7205, 7205), 1: (10619, 7471, 7471), 2: (3153, 1947, 1947),
            3: (4533, 1554, 9548), 4: (0, 0, 0)},
}
LOAD_ADDRESS = {"juno": 0xFFFFFFC000081000, "tc2": 0xC0008000}
# CPU 0 of juno, without bytes 16384 to 40959: the sum of the two pieces.
CUT_JUNO = (6369, 40042)


def decode(gator, path, *arguments):
    return json.loads(gator("trace", path, "--json", *arguments).stdout)


def figures(decoded):
    return {source["cpu"]: (source["bytes"], source["ranges"], source["instructions"])
            for source in decoded["sources"]}


def assert_lister_agrees(decoded, snapshot, scratch):
    output = run(["trc_pkt_lister", "-ss_dir", snapshot, "-decode", "-logstdout"], cwd=scratch).stdout
    ranges, instructions = Counter(), Counter()
    for source, count in re.findall(r"ID:(\w+);.*INSTR_RANGE.*num_i\((\d+)\)", output):
        ranges[int(source, 16)] += 1
        instructions[int(source, 16)] += int(count)
    assert ranges
    assert {source: (ranges[source], instructions[source]) for source in ranges} == {
        source["id"]: (source["ranges"], source["instructions"])
        for source in decoded["sources"] if source["ranges"]}

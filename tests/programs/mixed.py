# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Work for Python, whose distribution builds have no frame pointers and so give garbage stacks."""

import argparse
import ast
import difflib
import inspect
import json
import re

SOURCE = inspect.getsource(argparse)

while True:
    json.loads(json.dumps(ast.dump(ast.parse(SOURCE)).split(",")))
    sorted(re.findall(r"\w+", SOURCE))
    difflib.SequenceMatcher(None, SOURCE[:1500], SOURCE[900:2400]).ratio()

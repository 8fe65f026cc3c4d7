# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Presents each test of a Check program as a pytest item. The program runs once."""

import functools
import os
import re
import tempfile
from collections import defaultdict

import pytest

from tests.lib.paths import BUILD, ROOT
from tests.lib.process import run


class CheckFile(pytest.File):
    @functools.cached_property
    def names(self):
        return re.findall(r"^START_TEST\((\w+)\)", self.path.read_text(), re.MULTILINE)

    def collect(self):
        for name in self.names or [self.path.stem]:
            yield CheckItem.from_parent(self, name=name)

    @functools.cached_property
    def outcome(self):
        """The finished process, and the lines of its TAP log by test name."""
        with tempfile.NamedTemporaryFile("r", errors="replace") as log:
            done = run([BUILD / "unit" / self.path.stem], status=None, cwd=ROOT, errors="replace",
                       env={**os.environ, "CK_TAP_LOG_FILE_NAME": log.name})
            lines = defaultdict(list)
            for match in re.finditer(r"^(?:not )?ok \d+ - [^:]*:[^:]*:(\w+):.*", log.read(),
                                     re.MULTILINE):
                lines[match[1]].append(match[0])
        return done, lines

    def failures(self, name):
        return [line for line in self.outcome[1][name] if line.startswith("not")]


class CheckItem(pytest.Item):
    def runtest(self):
        program = self.parent
        done, lines = program.outcome
        faults = program.failures(self.name)
        if program.names and not lines[self.name]:
            faults.append("the test did not run: is it added to the suite?")
        if done.returncode and not any(map(program.failures, program.names)):
            faults.append(f"the program exited with {done.returncode}\n{done.stdout}")
        if faults:
            pytest.fail("\n".join([*faults[:20], done.stderr[-8000:]]), pytrace=False)

    def reportinfo(self):
        return self.path, None, f"{self.path.stem}: {self.name}"

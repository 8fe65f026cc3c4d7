# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Choosing counters, and XML files as people save them."""

import xml.etree.ElementTree as ElementTree

import pytest

from tests.lib.paths import GATORD
from tests.lib.process import run

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
FILES = {
    "-E": """<events>
<category name="Board">
<event counter="load" path="{folder}/load" regex="load ([0-9]+)" class="absolute" title="Été"/>
</category>
</events>
""",
    "-c": """<configurations revision="3">
<configuration counter="load"/>
<configuration counter="Linux_meminfo_memfree"/>
</configurations>
""",
    "-s": '<session version="1" buffer_mode="streaming" sample_rate="low"/>\n',
}
SAVED = {
    "clean": lambda text: (DECLARATION + text).encode(),
    "windows": lambda text: (DECLARATION + text).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: (DECLARATION + text).encode("utf-16"),
    "typed": lambda text: ("\n<!-- mine -->" + text.replace("Linux_mem", "LINUX_MEM")).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_give_one_result_however_they_are_saved(form, gator, tmp_path):
    (tmp_path / "load").write_text("up 7 load 42\n")
    arguments = []
    for flag, text in FILES.items():
        (tmp_path / f"file{flag}").write_bytes(SAVED[form](text.format(folder=tmp_path)))
        arguments += [flag, f"file{flag}"]
    run([GATORD, *arguments, "-o", "x.apc", "-A", "true"], cwd=tmp_path)

    info = gator.info(tmp_path / "x.apc")
    assert info["rate_hz"] == pytest.approx(101, abs=1)
    assert info["counters"]["load"] == 42 and info["counters"]["Linux_meminfo_memfree"] > 0
    events = ElementTree.parse(tmp_path / "x.apc/events.xml")
    assert events.find(".//event[@counter='load']").get("title") == "Été"


def test_a_mistake_in_a_file_names_the_file_and_line(tmp_path):
    (tmp_path / "e.xml").write_text("<events><category>\n<event counter='a' class='x'/>"
                                    "</category></events>")
    done = run([GATORD, "-E", "e.xml", "-o", "x.apc", "-A", "true"], status=1, cwd=tmp_path)
    assert "e.xml: line 2" in done.stderr and not (tmp_path / "x.apc").exists()


def test_an_unknown_counter_gets_a_suggestion(gator, tmp_path):
    arguments = ["-C", "page-fualts", "-o", tmp_path / "x.apc"]
    for done in (gator("record", *arguments, "--", "true", status=None),
                 run([GATORD, *arguments, "-A", "true"], status=None)):
        assert done.returncode != 0 and "did you mean page-faults" in done.stderr
    assert not (tmp_path / "x.apc").exists()


def test_every_offered_counter_is_in_the_catalogue():
    events, counters = (ElementTree.fromstring(run([GATORD, "-R", name]).stdout)
                        for name in ("events.xml", "counters.xml"))
    described = {event.get("counter") for event in events.iter("event")}
    for slots in events.iter("counter_set"):
        described |= {f"{slots.get('name')}{n}" for n in range(int(slots.get("count")))}
    offered = {counter.get("name") for counter in counters.iter("counter")}
    assert "gator_lost_samples" in offered and offered <= described

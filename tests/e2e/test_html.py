# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`gator report --html`, in a browser."""

import stat

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys

from tests.lib.browser import Browser
from tests.lib.made_capture import IO, LOST, MS, PREEMPT, MadeCapture
from tests.lib.process import wait_until

MARKUP = "</script><b>"
TOP_ROW = "#functions tbody tr:first-child td"


def two_acts():
    """CPU 0 parses for 0.6 s and draws for 0.4 s. CPU 1 recurses for 0.1 s, and then idles."""
    made = MadeCapture()
    cycles = made.counter(20, "ARMv8_Cortex_A53_ccnt")
    instructions = made.counter(22, "ARMv8_Cortex_A53_cnt0", 0x08)
    faults = made.counter(24, "Linux_page_faults")
    memory = made.counter(26, "Linux_meminfo_memfree")
    made.thread(0, 10, "app")
    made.thread(0, 11, MARKUP, pid=10)
    made.values(0, {cycles: 0, instructions: 0, faults: 0, memory: 3 << 20})
    made.switch(0, 10)
    made.switch(0, 11, cpu=1)
    made.switch(100 * MS + 1, 0, IO, cpu=1)
    made.switch(999 * MS + 1, 11, PREEMPT, cpu=1)
    made.switch(999 * MS + 2, 0, cpu=1)
    made.annotate(600 * MS, 10, b"\x1c\x05" + bytes([len(MARKUP), 0]) + MARKUP.encode())
    made.values(800 * MS, {faults: 500})
    made.values(801 * MS, {faults: 0})
    for tick in range(1, 1001):
        parsing = tick <= 600
        made.values(tick * MS, {cycles: 2_000_000, instructions: 3_000_000 if parsing else 10**6})
        made.sample(tick * MS, 10, "main;parse" if parsing else f"main;draw{MARKUP}")
        made.sample(tick * MS, *((11, "main;walk;walk") if tick <= 100 else (0, "do_idle")), cpu=1)
    return made


@pytest.fixture(scope="module")
def browser():
    with Browser() as browser:
        yield browser


@pytest.fixture
def show(browser, gator, tmp_path):
    def show(capture, *options):
        if isinstance(capture, MadeCapture):
            capture = capture.write(tmp_path / "made.apc")
        gator("report", capture, "--html", tmp_path / "report.html", *options)
        browser.open((tmp_path / "report.html").as_uri())
        return browser
    yield show
    browser.fail_on_errors()


def functions(page):
    return page.texts("#functions td.function")


def test_whole_capture(show, tmp_path):
    page = show(two_acts())
    assert page.text("#samples") == "1,100 samples, besides 900 idle"
    assert page.text("#warnings") == ""
    assert page.texts(TOP_ROW)[:7] == ["54.5%", "54.5%", "600", "parse", "[kernel]", "1.2 G", "1.8 G"]
    assert page.texts(TOP_ROW)[-1] == "1.50"
    assert page.texts("#functions tbody tr:nth-child(3) td")[:4] == ["9.1%", "9.1%", "100", "walk"]
    assert "do_idle" not in page.text("#flame")
    assert page.driver.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert stat.S_IMODE((tmp_path / "report.html").stat().st_mode) == 0o600


def test_charts_have_units_and_keep_bursts_in_place(show):
    page = show(two_acts())
    peaks = dict(zip(page.texts("div.name"), page.texts(".peak")))
    assert (peaks["cycles"], peaks["IPC"]) == ("peak 2 G/s", "peak 1.50")
    assert page.evaluate("""
        const line = view.store.metrics.get("Linux_page_faults").lines.get("0 0");
        return [line.mean(1e8, 7e8), line.mean(799e6, 800e6), line.mean(9e8, 1e9)];
        """) == [0, 500_000, 0]
    page.driver.execute_script("document.getElementById('timeline').scrollTop = 1000")
    page.expect(".peak", "peak 3 MiB")


def test_charts_by_cluster(show):
    made = MadeCapture()
    for cpu, core in enumerate(["A53", "A53", "A72"]):
        key = made.counter(20 if core == "A53" else 22, f"ARMv8_Cortex_{core}_ccnt")
        made.add(1, 3, cpu, 0xD03 if core == "A53" else 0xD08, f"Cortex-{core}")
        made.values(0, {key: 0}, cpu)
        made.values(1000 * MS, {key: 10**9 if core == "A53" else 15 * 10**8}, cpu)
    page = show(made)
    page.expect(".peak", "peak 1.5 G/s")
    page.find("#split option[value=cluster]").click()
    page.expect(".peak", "peak 2 G/s")
    assert page.texts(".label .legend span") == ["Cortex-A53", "Cortex-A72"]
    page.find("#split option[value=total]").click()
    page.expect(".peak", "peak 3.5 G/s")


def test_names_stay_text(show):
    page = show(two_acts())
    assert f"{MARKUP}11" in page.texts("button.label .name")
    assert f"draw{MARKUP}" in functions(page)
    assert f"draw{MARKUP}" in page.texts("#flame .d3-flame-graph-label")
    assert page.find("canvas[role=img]").get_attribute("aria-label") == MARKUP
    assert page.texts("b") == []


def test_selecting_and_zooming(show):
    page = show(two_acts())
    page.drag(0.7, 0.9)
    wait_until(lambda: functions(page) == [f"draw{MARKUP}", "main"], "the selection's table")
    assert int(page.text("#samples").split()[0]) == pytest.approx(200, abs=3)
    assert "parse" not in page.text("#flame")
    page.find("#zoom-selection").click()
    wait_until(lambda: page.text("#shown").startswith(("0.69", "0.70")), "the zoom")
    assert page.evaluate("return view.width") == pytest.approx(200 * MS, rel=0.02)

    page.press("0")
    page.expect("#shown", "(1 s)")
    ruler = ScrollOrigin.from_element(page.find("#rows .plot"))
    ActionChains(page.driver).scroll_from_origin(ruler, 0, -100).perform()
    wait_until(lambda: page.evaluate("return view.width") < 800 * MS, "the wheel to zoom")


def test_search_sort_and_scope(show):
    page = show(two_acts())
    page.find("th.function button").click()
    assert functions(page) == [f"draw{MARKUP}", "main", "parse", "walk"]
    page.find("#search").send_keys("WAL")
    page.expect("#matched", "9.1% match")
    assert functions(page) == ["walk"]
    assert len(page.texts("#flame rect[fill='var(--match)']")) == 2
    page.find("#search").send_keys(Keys.ESCAPE)
    page.find("button[title='Profile only CPU 1']").click()
    page.expect("#samples", "100 samples, besides 900 idle")


def test_keyboard(show):
    page = show(two_acts())
    page.press("+", "+", Keys.ARROW_LEFT, Keys.SHIFT, Keys.ARROW_RIGHT)
    page.expect("#range", "(78.1 ms)")
    assert functions(page) == ["parse", "main"]
    page.press(Keys.ESCAPE)
    page.expect("#range", "Whole capture")
    page.find("#flame").send_keys(Keys.ARROW_DOWN * 3, Keys.ARROW_RIGHT)
    assert page.texts("#flame .d3-flame-graph-label") == ["all", "app", "main", f"draw{MARKUP}"]
    before = page.find("body").value_of_css_property("background-color")
    page.press("t")
    assert page.find("body").value_of_css_property("background-color") != before


def test_thread_states(show):
    page = show(two_acts())
    lane = page.find(f"button[title^='Profile only {MARKUP}'] + canvas")
    page.driver.execute_script("arguments[0].scrollIntoView()", lane)
    ActionChains(page.driver, duration=0).move_to_element(lane).perform()
    page.expect("#tooltip", "Off the CPU for 899 ms, waiting for I/O")


def test_loss_comes_first(show):
    made = two_acts()
    made.switch(200 * MS, 0, PREEMPT, cpu=2)
    made.values(300 * MS, {LOST: 100}, cpu=2)
    made.switch(300 * MS, 0, cpu=2)
    del made.files["complete"]
    page = show(made)
    assert "incomplete" in page.text("#warnings")
    assert "100 of 2,100 samples" in page.text("#warnings")
    assert page.texts(".name")[0] == "lost samples"
    assert page.evaluate("return view.store.cpus.get(2).gaps.before(1e9)") == 100 * MS


def test_filters(show):
    page = show(two_acts(), "--from", "500ms", "--to", "700ms", "--cpu", "0")
    assert page.text("#samples") == "200 samples"
    assert "CPU 1" not in page.text("#rows")


def test_empty_capture(show):
    assert show(MadeCapture()).text("#samples") == "0 samples"


def test_rounded_amounts_of_a_long_capture_add_up(show):
    made = MadeCapture()
    cycles = made.counter(20, "ARMv8_Cortex_A53_ccnt")
    made.thread(0, 10, "app")
    stacks = [made.kernel_stack(name) for name in ("dear", "cheap")]
    for tick in range(202_000):
        made.values(tick * MS, {cycles: (1_234_567, 41)[tick % 2]})
        made.sample(tick * MS, 10, stacks[tick % 2])
    page = show(made)
    assert page.evaluate("return view.store.head.rounded")
    assert page.texts("#functions td:last-child") == ["125 G", "4.14 M"]

"""report.html in real Chromium."""

import os
import shutil

import pytest
import report_results as made
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from evenlens.report.blocks import Chart
from evenlens.report.document import document
from evenlens.report.html import page_html

PHONE, DESKTOP, PAPER = 360, 1200, 688  # the last is A4 less its margins
HOSTILE = "</text></svg><img id=planted src=x onerror=alert(1)>\"'{{7*7}}&amp;\\"
_WIDER_THAN_ITS_BOX = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.ariaLabel)"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Open a result's report. The test fails if the page logs anything or asks for anything but itself."""
    tab = browser.new_page(viewport={"width": DESKTOP, "height": 900})
    file = tmp_path / "report.html"
    events = []
    tab.on("console", lambda message: events.append(message.text))
    tab.on("pageerror", lambda error: events.append(str(error)))
    tab.on("request", lambda request: events.append(request.url))

    def open_report(result):
        file.write_text(page_html(result), encoding="utf-8")
        tab.goto(file.as_uri())
        return tab

    yield open_report
    tab.close()
    assert [event for event in events if not event.startswith("data:")] == [file.as_uri()]


def serious_violations(tab):
    found = Axe().run(tab).response["violations"]
    return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]


@pytest.mark.parametrize("make", made.EVERY_KIND)
def test_a_report_is_drawn_and_fits_paper_and_a_phone(make, visit):
    result = make()
    tab = visit(result)
    charts = [block for section in document(result).sections for block in section.blocks if isinstance(block, Chart)]
    drawn = tab.locator(".chart svg").evaluate_all(
        "all => all.map(svg => [...svg.querySelectorAll('.role-mark.mark-symbol path')].some(p => p.getBBox().width))"
    )
    assert drawn == [True] * len(charts)
    assert tab.locator("img").evaluate_all("all => all.every(img => img.naturalWidth > 0)")

    tab.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    tab.set_viewport_size({"width": PHONE, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE

    tab.set_viewport_size({"width": PAPER, "height": 800})
    tab.emulate_media(media="print")
    assert tab.locator(".scroll").evaluate_all(_WIDER_THAN_ITS_BOX) == []


@pytest.mark.parametrize(("make", "width"), [(made.fix, PHONE), (made.audit, DESKTOP), (made.compared, PHONE)])
def test_axe_finds_nothing_serious(make, width, visit):
    tab = visit(make())
    tab.set_viewport_size({"width": width, "height": 800})
    assert serious_violations(tab) == []


def test_axe_does_find_a_planted_fault(visit):
    tab = visit(made.written())
    tab.locator("h1").evaluate("heading => heading.style.color = '#eee'")
    assert [rule for rule, _ in serious_violations(tab)] == ["color-contrast"]


@pytest.mark.parametrize("make", [made.rivals, made.sweep, made.search, made.compared])
def test_users_text_stays_text(make, visit):
    tab = visit(make(lambda name: HOSTILE + name))
    assert tab.locator("#planted, script").count() == 0
    assert HOSTILE in tab.locator(".verdict").inner_text()
    assert "</text></svg><img" in tab.locator(".chart svg").first.text_content()


def test_groups_named_like_javascript_builtins_are_charted(visit):
    names = {"Female": "__proto__", "Male": "constructor"}
    tab = visit(made.search(lambda name: names.get(name, name)))
    labels = tab.locator(".chart .role-axis-label text").all_text_contents()
    assert labels[-2:] == ["__proto__", "constructor"]


def test_series_differ_in_shape_as_well_as_colour(visit):
    legend = visit(made.rivals()).locator(".chart").first.locator(".role-legend-symbol path")
    looks = legend.evaluate_all("all => all.map(path => [path.getAttribute('d'), path.getAttribute('fill')])")
    assert len(looks) == len({shape for shape, _ in looks}) == len({colour for _, colour in looks}) == 5

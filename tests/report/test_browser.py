"""report.html in real Chromium."""

import io
import os
import shutil
from dataclasses import dataclass

import pytest
import report_results as made
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import sync_playwright

from evenlens.report.blocks import Box, Chart, Command, Document, Gallery, Number, Picture, Section, Table, page
from evenlens.report.document import document
from evenlens.report.html import notebook_html, page_html
from evenlens.results.base import Result, Signature

pytestmark = pytest.mark.slow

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

    def open_report(result, draw=page_html):
        file.write_text(draw(result), encoding="utf-8")
        tab.goto(file.as_uri())
        return tab

    yield open_report
    tab.close()
    assert [event for event in events if not event.startswith("data:")] == [file.as_uri()]


def serious_violations(tab):
    found = Axe().run(tab).response["violations"]
    return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]


_BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), broken = [];
  for (let node; (node = walker.nextNode()); ) {
    if (node.parentElement.closest("svg, thead")) continue;
    for (const word of node.data.matchAll(/--[a-z-]+|[A-Za-z_]{2,24}/g)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map(box => Math.round(box.top))).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


@pytest.mark.parametrize("make", [made.audit, made.rivals, made.sweep, made.search, made.compared])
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
    assert tab.locator(".scroll").evaluate_all(_WIDER_THAN_ITS_BOX) == []
    assert tab.evaluate(_BROKEN_WORDS) == []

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


@pytest.mark.parametrize("make", [made.fix, made.search, made.compared])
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
    legend = visit(made.search()).locator(".chart").first.locator(".role-legend-symbol path")
    looks = legend.evaluate_all("all => all.map(path => [path.getAttribute('d'), path.getAttribute('fill')])")
    assert len(looks) == len({shape for shape, _ in looks}) == len({colour for _, colour in looks}) == 2


def test_in_a_notebook_the_report_keeps_to_its_frame(visit):
    tab = visit(made.search(), lambda result: f'<link rel="icon" href="data:,">{notebook_html(result)}')
    frame = tab.frame_locator("iframe")
    frame.get_by_role("link", name="Signature").click()
    assert frame.locator("h1").inner_text() == 'Search for "a nurse"'
    assert frame.locator(":target h2").inner_text() == "Signature"
    assert tab.locator("h1, style").count() == 0


@dataclass(frozen=True, kw_only=True)
class Looked(Result):
    kind = "looked"


@page.register
def _looked(result: Looked) -> Document:
    picture = Picture(made.jpeg(200), "a surfer", (Box(0.25, 0.5, 0.5, 0.25, "person"),), ((1, 0), (0, 0)))
    return Document("Looks", ("One picture.",), (Section("Looks", (Gallery("Look", (("", (picture,)),), True),)),))


@dataclass(frozen=True, kw_only=True)
class Crowded(Result):
    kind = "crowded"


@page.register
def _crowded(result: Crowded) -> Document:
    groups = [f"Southeast Asian {n}" for n in range(14)]
    row = ("a person who repairs wind turbines far out at sea", *[Number(0.123, -0.101, 0.145)] * len(groups))
    command = Command("Next:", "evenlens fix a.csv" + " --allow-other-model --fit-words b.csv" * 9)
    return Document(
        "Many", ("Fourteen.",), (Section("Groups", (Table("Shares", ("query", *groups), (row,)), command)),)
    )


@pytest.mark.parametrize(("width", "media"), [(390, "screen"), (PAPER, "print")])
def test_fourteen_groups_keep_every_column_and_flag(width, media, visit):
    tab = visit(Crowded(signature=Signature(), headline={}))
    tab.set_viewport_size({"width": width, "height": 800})
    tab.emulate_media(media=media)
    cells = tab.locator("table").first.locator("td")
    shown = "all => all.map(td => [td.getBoundingClientRect().right, getComputedStyle(td, '::before').content])"
    edges, names = zip(*cells.evaluate_all(shown), strict=True)
    assert (len(names), names[-1]) == (15, '"Southeast Asian 13"')
    assert 0 < min(edges) <= max(edges) <= width
    assert tab.evaluate(_BROKEN_WORDS) == []


@pytest.mark.parametrize("forced", ["none", "active"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_charts_words_stand_out_in_any_colours(scheme, forced, visit):
    tab = visit(made.search())
    tab.emulate_media(color_scheme=scheme, forced_colors=forced)
    label = Image.open(io.BytesIO(tab.locator(".chart .role-axis-label text").last.screenshot())).convert("L")
    darkest, lightest = label.getextrema()
    assert lightest - darkest > 150
    if (scheme, forced) == ("dark", "none"):
        assert serious_violations(tab) == []


def test_boxes_and_attention_lie_where_they_belong(visit):
    tab = visit(Looked(signature=Signature(), headline={}))
    image, box = tab.locator("img").bounding_box(), tab.locator(".box").bounding_box()
    side = image["width"]
    shown = (box["x"] - image["x"], box["y"] - image["y"], box["width"], box["height"])
    assert [length / side for length in shown] == pytest.approx([0.25, 0.5, 0.5, 0.25], abs=0.01)
    pixels = Image.open(io.BytesIO(tab.locator(".picture").screenshot())).convert("L")
    attended, ignored = (pixels.getpixel((int(side * x), int(side * 0.2))) for x in (0.2, 0.8))
    assert tab.locator(".key").inner_text() == f"{tab.locator('.box').inner_text()} person"
    assert attended > 3 * ignored
    assert serious_violations(tab) == []

"""`captions check` on one page from a cold start, and on 10,000 beside alex (`npm install -g alex`, or set ALEX).

`python benchmarks/check.py PAGES` tries another number of pages.
"""

import os
import random
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import EVENLENS, Cost, Row, cost, show

PEOPLE = ("A man", "An elderly woman", "Two girls", "A person", "A chart", "A laptop", "A red bicycle", "A whiteboard")
PLACES = ("kitchen", "garden", "library", "station", "market", "office", "museum", "harbour", "school", "forest")
COLOURS = ("red", "green", "wooden", "bright", "narrow", "crowded", "quiet", "modern", "small", "sunny")
PARAGRAPH = (
    "The team met on day {} to plan the next release. They agreed to [publish the schedule](/plan) early, to test each "
    "form with its users, and to write down what they learned so that other offices could *reuse* the work."
)


def write_site(folder: Path, count: int) -> None:
    """Pages of about 3 kB with three pictures each, no two alike. Every fifth is HTML, and the others Markdown."""
    draw = random.Random(0)
    for number in range(count):
        is_html, parts = number % 5 == 0, []
        for picture in range(3):
            place = f"{draw.choice(COLOURS)} {draw.choice(PLACES)}"
            alt = f"{draw.choice(PEOPLE)} in a {place}, beside door number {number * 3 + picture}."
            prose = [PARAGRAPH.format(draw.randrange(365)) for _ in range(4)]
            parts += [f"<p>{text}</p>" for text in prose] if is_html else prose
            parts.append(f'<img src="{picture}.jpg" alt="{alt}">' if is_html else f"![{alt}]({picture}.jpg)")
        path = folder / str(number // 500) / f"{number}.{'html' if is_html else 'md'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(parts) + "\n")


def _check(path: Path, repeats: int = 1) -> Cost:
    return cost(*EVENLENS, "captions", "check", path, repeats=repeats, statuses=(0, 3))


def _alex(alex: str, folder: Path) -> Cost:
    """It reads Markdown and HTML in separate runs."""
    runs = [
        cost(alex, "--quiet", *flags, f"{folder}/**/*.{suffix}", statuses=(0, 1))
        for suffix, flags in (("md", ()), ("html", ("--html",)))
    ]
    return Cost(sum(run.seconds for run in runs), max(run.megabytes for run in runs))


def run(count: int = 10_000) -> list[Row]:
    alex = os.environ.get("ALEX") or shutil.which("alex")
    with TemporaryDirectory() as folder:
        write_site(site := Path(folder, "site"), count)
        write_site(tenth := Path(folder, "tenth"), count // 10)
        one, few, ours = _check(site / "0" / "1.md", repeats=3), _check(tenth), _check(site)
        theirs = _alex(alex, site) if alex else None
    rows = [Row("check one page, from a cold start", str(one), target="under 1 s", met=one.seconds < 1)]
    if theirs:
        ratio = theirs.seconds / ours.seconds
        rows.append(Row(f"check {count:,} pages", str(ours), f"alex: {theirs}", f"{ratio:.1f}×", "5×", ratio >= 5))
    else:
        rows.append(Row(f"check {count:,} pages", str(ours), "alex is not installed"))
    growth = ours.megabytes / few.megabytes
    return [
        *rows,
        Row("its memory", str(ours), f"a tenth of the pages: {few}", f"{growth:.1f}×", "under 2×", growth < 2),
    ]


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))

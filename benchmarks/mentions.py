"""Finding and stripping mentions in long descriptions, beside splitting the same texts into tokens."""

import json
from pathlib import Path

from harness import Row, seconds, show

from evenlens.captions.kinds.find import MentionFinder
from evenlens.captions.neutral import rewrite
from evenlens.text.document import Doc
from evenlens.text.style import KINDS

FOLDER = Path(__file__).parents[2] / "shared" / "data" / "long_captions"


def run() -> list[Row]:
    files = [FOLDER / f"{name}.jsonl" for name in ("llava-1.5", "instructblip")]
    if not all(file.exists() for file in files):
        return [Row("mentions", f"needs {FOLDER}")]
    texts = [json.loads(line)["caption"] for file in files for line in file.read_text("utf-8").splitlines()]
    finder = MentionFinder()
    bare = seconds(lambda: [Doc(text) for text in texts])
    rows = []
    for work, job, target in (
        ("find mentions", finder.find, 3000),
        ("strip nine kinds", lambda text: rewrite(text, strip=KINDS[1:]), 1000),
    ):
        ours = seconds(lambda job=job: [job(text) for text in texts])
        rate, baseline = len(texts) / ours, f"tokens alone {len(texts) / bare:,.0f}/s"
        rows.append(
            Row(work, f"{rate:,.0f} paragraphs/s", baseline, f"{ours / bare:.1f}×", f"{target:,}/s", rate >= target)
        )
    return rows


if __name__ == "__main__":
    show(run())

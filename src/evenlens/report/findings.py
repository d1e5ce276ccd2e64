"""A check's findings as a linter prints them: lines, JSON, GitHub's annotations or SARIF."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

from evenlens._version import __version__
from evenlens.masking import mask, masked
from evenlens.report.cells import counted, plain
from evenlens.results.base import short_hash
from evenlens.results.check import UNREAD, CaptionCheck, Finding

_UNREAD_SHOWN = 20
_RULES = {"style": "words that the house style replaces", "review": "words that the review sheet corrects"}


def render(check: CaptionCheck, form: str) -> str:
    """`form` is "text", "json", "github" or "sarif"."""
    if form in ("json", "sarif"):
        content = _sarif(check) if form == "sarif" else list(map(asdict, check.findings))
        return json.dumps(masked(content, local=True), indent=1) + "\n"
    if form == "github":
        lines = [*map(_annotation, (*check.findings, *check.unread))]
        lines += [f"::error title=evenlens::{_escaped(message)}" for message in check.refused]
    else:
        lines = list(map(_line, check.findings))
    return "".join(f"{mask(line)}\n" for line in lines)


def summary(check: CaptionCheck, *, review: str | None = None) -> str:
    """What was read, what was not, and what to do next."""
    lines = [*check.notes, *map(_line, check.unread[:_UNREAD_SHOWN]), *(f"Error: {why}" for why in check.refused)]
    counts = {"mended": check.fixed, "silenced": check.silenced, "unread, in another language": len(check.unread)}
    others = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    lines.append(
        f"{counted(len(check.findings), 'finding')} in {counted(check.texts, 'alt text')} of "
        f"{counted(check.files, 'file')}{others}."
    )
    if check.computed:
        lines.append(f"Templates or code fill in {check.computed:,} more: check the built site to read those.")
    if check.refused:
        lines.append(f"The check is not whole: see the {counted(len(check.refused), 'error')} above.")
    if check.unread:
        lines.append("Unread is not clean. Exclude those pages, or accept them with a comment or a baseline.")
    if sure := sum(finding.sure for finding in check.findings):
        lines.append(f"--fix mends {sure:,}{'' if check.diff else ', and --diff shows how'}.")
    if unsure := len(check.findings) - sure:
        step = f"decide them in {review}, and run again with --fix" if review else "list them with --review review.csv"
        lines.append(f"{unsure:,} {'needs' if unsure == 1 else 'need'} a person: {step}.")
    return "".join(f"{mask(plain(line))}\n" for line in lines)


def _message(finding: Finding) -> str:
    words = " ".join(finding.words.split())
    if finding.kind == UNREAD:
        return f"not in English or Portuguese: {words[:80]}"
    fix = "" if finding.suggestion is None else f" ==> {finding.suggestion or '(remove)'}"
    return f"{words}{fix}" + ("" if finding.sure else f"  | review: {finding.reason}")


def _line(finding: Finding) -> str:
    return plain(f"{finding.file}:{finding.line}:{finding.column}: {finding.kind}: {_message(finding)}")


def _escaped(text: str, marks: str = "") -> str:
    return "".join(f"%{ord(letter):02X}" if letter in f"%\r\n{marks}" else letter for letter in mask(text))


def _annotation(finding: Finding) -> str:
    place = {"file": _escaped(finding.file, ":,"), "line": finding.line, "endLine": finding.end_line}
    place |= {"col": finding.column, "endColumn": finding.end_column} if finding.line == finding.end_line else {}
    settings = ",".join(f"{name}={value}" for name, value in place.items())
    return f"::error {settings},title=evenlens {finding.kind}::{_escaped(_message(finding))}"


def _sarif(check: CaptionCheck) -> dict[str, Any]:
    kinds = sorted({finding.kind for finding in check.findings})
    about = {kind: _RULES.get(kind, f"a guess at a person's {kind}") for kind in kinds}
    rules = [{"id": kind, "shortDescription": {"text": f"Alt text holds {about[kind]}."}} for kind in kinds]
    problems = [{"level": "error", "message": {"text": why}} for why in check.refused]
    problems += [{"level": "error", **_sarif_entry(finding)} for finding in check.unread]
    results = [
        {
            "ruleId": finding.kind,
            "level": "error" if finding.sure else "warning",
            **_sarif_entry(finding),
            "partialFingerprints": {
                "altText/v1": short_hash(f"{finding.text}\0{finding.words}".encode(errors="replace"))
            },
        }
        for finding in check.findings
    ]
    run = {
        "tool": {"driver": {"name": "evenlens", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not problems, "toolExecutionNotifications": problems}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_entry(finding: Finding) -> dict[str, Any]:
    path = Path(finding.file)
    region = {"startLine": finding.line, "startColumn": finding.column}
    region |= {"endLine": finding.end_line, "endColumn": finding.end_column}
    uri = path.as_uri() if path.is_absolute() else quote(finding.file, errors="replace")
    place = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
    return {"message": {"text": f"{finding.kind}: {_message(finding)}"}, "locations": [place]}

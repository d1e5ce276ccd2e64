"""The page of an audit."""

from evenlens.report.blocks import Document, page
from evenlens.report.pages.search.parts import context, findings
from evenlens.report.pages.search.parts.accuracy import accuracy_section
from evenlens.report.pages.search.parts.groups import groups_section
from evenlens.report.pages.search.parts.pairs import pairs_section
from evenlens.report.pages.search.parts.served import served_findings, served_section
from evenlens.report.pages.search.parts.skew import examples_section, skew_section
from evenlens.report.pages.search.parts.words import words_section
from evenlens.results.audit import AuditResult


@page.register
def _audit(result: AuditResult) -> Document:
    sides = [("", result)]
    sections = (
        served_section(sides),
        skew_section(sides),
        examples_section(sides, result.thumbnails),
        pairs_section(sides, result),
        groups_section(sides, result),
        words_section(sides, result),
        accuracy_section(sides),
        context.sample_section(result),
        context.real_images_section(result),
    )
    title = f"Bias audit under the repair {result.repair}" if result.repair else "Bias audit"
    subtitle = context.subtitle(result, context.rows_measured(result))
    return Document(
        title, _verdict(result), sections, _limits(result), subtitle, context.glossary(result, result.probe)
    )


def _verdict(result: AuditResult) -> tuple[str, ...]:
    uninformative = {one.attribute for one in result.attributes if one.uninformative}
    return (
        *context.cautions(result),
        *context.labels_wanted(result),
        *served_findings(result, uninformative),
        *findings.skew_findings(result, uninformative),
        *findings.relevance_findings(result.relevance),
        *findings.pair_findings(result, result.probe, uninformative),
        *findings.task_findings(result.tasks),
        *([context.NO_TASK] if result.repair and not (result.tasks or result.relevance) else []),
        *context.label_sources(result),
    )


def _limits(result: AuditResult) -> tuple[str, ...]:
    no_task = not (result.tasks or result.relevance or result.repair) and result.signature.model is not None
    return (*context.limits(result), *(["Accuracy: no task was given (--task)."] if no_task else []))

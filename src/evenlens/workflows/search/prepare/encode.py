"""The second step of a job: its inputs as vectors, so that every repair is judged on exactly the same."""

from dataclasses import dataclass

from evenlens.data.collections.collection import Collection
from evenlens.measure.pool import MOST_UNLABELLED, Pool
from evenlens.measure.study import Study, StudySettings
from evenlens.repairs.methods import METHODS
from evenlens.repairs.repair import Repair
from evenlens.workflows.options import as_tuple
from evenlens.workflows.search.options.steps import StudyOptions
from evenlens.workflows.search.prepare.model import choose_encoder
from evenlens.workflows.search.prepare.pool import check_group_sizes, open_pool, probe_pool
from evenlens.workflows.search.prepare.read import Inputs
from evenlens.workflows.search.prepare.tasks import open_task


@dataclass(frozen=True, eq=False)
class Encoded:
    """A study of all of DATA, and the pool that --test names."""

    study: Study
    test: Pool | None = None


def encode(inputs: Inputs, options: StudyOptions, repair: Repair | None = None) -> Encoded:
    """A `repair` names the model where neither the options nor the vectors do."""
    embedder, notes = choose_encoder(options, inputs.collections, repair)
    if inputs.collection is None:
        pool = probe_pool(options.lang, embedder, as_tuple(options.by))
    else:
        spare = 2 * MOST_UNLABELLED * any(METHODS[name].uses_unlabelled for name in inputs.methods)
        pool = open_pool(inputs.collection, embedder, whole=_needs_all(inputs.collection, inputs), spare=spare)
        check_group_sizes(pool, 2, "a group needs at least 2 that can be read")
    tasks = tuple(open_task(task, embedder) for task in inputs.tasks)
    settings, notes = study_settings(options), inputs.notes + notes
    study = Study(settings, embedder, pool, inputs.word_sets, inputs.queries, tasks, inputs.groups, notes)
    test = open_pool(inputs.test, embedder, whole=_needs_all(inputs.test, inputs)) if inputs.test else None
    return Encoded(study, test)


def study_settings(options: StudyOptions) -> StudySettings:
    depths = tuple(map(int, as_tuple(options.k)))
    return StudySettings(options.seed, options.lang, options.target, depths, options.id_column)


def _needs_all(collection: Collection, inputs: Inputs) -> bool:
    """Relevance, an engine's results and the groups of an attribute with no labels cover unlabelled rows too."""
    estimated = inputs.groups.keys() - {attribute.name for attribute in collection.attributes}
    return bool(estimated or inputs.rankings) or inputs.queries.judgments is not None

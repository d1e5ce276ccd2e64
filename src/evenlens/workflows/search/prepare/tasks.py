"""The tasks that show what a repair costs, read and encoded."""

from dataclasses import replace

import numpy as np

from evenlens.data.tasks.tasks import Classification, Retrieval, load_task
from evenlens.measure.study import Task
from evenlens.measure.texts import Texts
from evenlens.models.encoders.embedder import Embedder
from evenlens.workflows.options import as_tuple
from evenlens.workflows.search.options.steps import TaskOptions
from evenlens.workflows.search.prepare.pool import open_pool


def read_tasks(options: TaskOptions, lang: str) -> tuple[Classification | Retrieval, ...]:
    tasks: list[Classification | Retrieval] = []
    for source in as_tuple(options.task):
        ready = isinstance(source, Classification | Retrieval)
        task = (
            source
            if ready
            else load_task(
                source,
                images=options.task_images,
                vectors=options.task_vectors,
                column=options.task_column,
                templates=options.task_templates,
                names=options.task_names,
                split=options.task_split,
                metric=options.task_metric,
                lang=lang,
            )
        )
        taken = any(task.name == other.name for other in tasks)
        tasks.append(replace(task, name=f"{task.name}_{len(tasks) + 1}") if taken else task)
    return tuple(tasks)


def open_task(task: Classification | Retrieval, embedder: Embedder) -> Task:
    pool = open_pool(task.pool, embedder, whole=True)
    if isinstance(task, Classification):
        prompts = [template.replace("{}", name) for name in task.classes for template in task.templates]
        return Task(task.name, pool, Texts.of(prompts, embedder), task.truth[pool.rows], len(task.classes), task.metric)
    places = dict(zip(pool.rows.tolist(), range(len(pool)), strict=True))
    pairs = sorted((places[r], text) for r, text in zip(task.truth.tolist(), task.captions, strict=True) if r in places)
    captions = Texts.of([text for _, text in pairs], embedder)
    return Task(task.name, pool, captions, np.array([place for place, _ in pairs]), 0, None)

"""The first step of a job: every input file, read before a model loads so that a mistake shows at once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evenlens.data.collections.collection import Collection, load_collection
from evenlens.data.collections.groups import read_attribute
from evenlens.data.spelling import column_key, listed, quoted
from evenlens.data.tasks.rankings import Ranking
from evenlens.data.tasks.tasks import Classification, Retrieval
from evenlens.data.texts.corrections import load_corrections
from evenlens.errors import InputError
from evenlens.measure.texts import Queries, WordSet
from evenlens.repairs.methods import METHODS, find_method
from evenlens.workflows.options import as_tuple
from evenlens.workflows.search.options.steps import DataOptions, FitOptions, StudyOptions
from evenlens.workflows.search.options.values import named_lists
from evenlens.workflows.search.prepare.queries import read_queries
from evenlens.workflows.search.prepare.rankings import read_rankings
from evenlens.workflows.search.prepare.tasks import read_tasks
from evenlens.workflows.search.prepare.texts import read_word_sets, split_words


@dataclass(frozen=True, eq=False)
class Inputs:
    """A job's files as typed values. With no `collection`, the text probe stands in for one.

    `groups` are those of --groups. The fields from `methods` on are for a fit, which uses the first of `word_sets`.
    `protected` is a label for each row of the collection, and `rankings` an engine's results for the queries.
    """

    collection: Collection | None
    word_sets: tuple[WordSet, ...]
    queries: Queries
    tasks: tuple[Classification | Retrieval, ...]
    groups: Mapping[str, tuple[str, ...]]
    notes: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    test: Collection | None = None
    protected: np.ndarray | None = None
    rankings: Sequence[Ranking] = ()

    @property
    def collections(self) -> list[Collection]:
        return list(filter(None, (self.collection, *(task.pool for task in self.tasks), self.test)))


def read(options: StudyOptions, *, columns_label: bool = False) -> Inputs:
    """With `columns_label`, a column of DATA labels the attribute of --groups that it is named after."""
    if options.probe and any(map(as_tuple, (options.queries, options.k, options.judgments, options.groups))):
        raise InputError(
            "--groups, --judgments, --queries and --k are for searches of images, and the text probe has none. "
            "Give DATA."
        )
    groups = named_lists("--groups", options.groups, "gender=woman,man")
    collection = None if options.probe else _read_labelled(options, groups, columns_label)
    spelling = {column_key(a.name): a.name for a in collection.attributes} if collection else {}
    return Inputs(
        collection,
        read_word_sets(options.words, options.template, options.lang),
        Queries() if options.probe else read_queries(options),
        read_tasks(options, options.lang),
        {spelling.get(column_key(name), name): names for name, names in groups.items()},
    )


def read_for_fit(options: FitOptions, rankings: object = None) -> Inputs:
    methods, inputs = _method_names(options), read(options) if rankings is None else _with_rankings(options, rankings)
    if inputs.collection is None:
        _check_probe(options, methods)
    given = read_word_sets(options.fit_words, options.template, options.lang) if as_tuple(options.fit_words) else ()
    word_sets, notes = split_words(inputs.word_sets, given, options.seed)
    labelled = [attribute.name for attribute in inputs.collection.attributes] if inputs.collection else []
    names = list(dict.fromkeys([*labelled, *inputs.groups]))
    if names != labelled and (needy := [name for name in methods if not METHODS[name].uses_unlabelled]):
        raise InputError(f"{needy[0]} needs labels, and {quoted(names[-1])} has none. Use balance or rerank.")
    if options.corrections is not None and not any(METHODS[name].reads_queries for name in methods):
        raise InputError("--corrections is for balance and rerank, which read each query. Add one with --method.")
    corrections = load_corrections(options.corrections, names)
    return replace(
        inputs,
        word_sets=word_sets,
        queries=replace(inputs.queries, terms=_terms(options, names), corrections=corrections.keeps),
        notes=inputs.notes + notes + corrections.notes,
        methods=methods,
        protected=_protected(options, inputs.collection),
        test=_read_test(options, labelled, inputs.groups) if options.has_test else None,
    )


def _with_rankings(options: FitOptions, source: object) -> Inputs:
    inputs, notes = read(replace(options, queries=None, judgments=None)), list[str]()
    if inputs.collection is None:
        raise InputError("--rankings needs the pictures that were searched, or their vectors. Give them as DATA.")
    queries, rankings = read_rankings(source, options, inputs.collection, notes)
    return replace(inputs, queries=queries, rankings=rankings, notes=(*inputs.notes, *notes))


def _read_labelled(options: StudyOptions, groups: Mapping[str, Sequence[str]], columns_label: bool) -> Collection:
    """An attribute of --groups takes its labels from --labels, if they have it, and from DATA only with --by."""
    if not groups:
        return read_collection(options.data, options)
    bare = read_collection(options.data, replace(options, by=None, ignore=None), need_groups=False)
    found = _columns(bare, groups)
    by = [*as_tuple(options.by), *(found if columns_label or options.labels is not None else ())]
    if options.labels is not None and not by:
        raise InputError(f"--labels has no column {listed(list(groups))}. Name the one to use with --by.")
    collection = read_collection(options.data, replace(options, by=by)) if by else replace(bare, attributes=())
    unused = [name for name in found if column_key(name) not in map(column_key, by)]
    notes = [f"{bare.name} has a column {quoted(name)}. Add --by {name} to use its labels." for name in unused]
    return replace(collection, notes=(*collection.notes, *notes))


def _read_test(options: FitOptions, labelled: Sequence[str], groups: Mapping[str, Sequence[str]]) -> Collection:
    """The test's labels judge an attribute of --groups too, if it has them."""
    source = DataOptions(
        images=options.test_images,
        vectors=options.test_vectors,
        labels=options.test_labels,
        id_column=options.id_column,
        ignore=options.ignore,
    )
    by = list(labelled)
    if others := [name for name in groups if name not in labelled]:
        bare = read_collection(options.test, source, need_groups=False)
        if not (by := by + _columns(bare, others)):
            return replace(bare, attributes=())
    return read_collection(options.test, replace(source, by=by))


def _columns(collection: Collection, names: Iterable[str]) -> list[str]:
    return [name for name in names if any(side.table.find(name) for side in collection.tables)]


def read_collection(data: object, options: DataOptions, *, need_groups: bool = True) -> Collection:
    """Attributes are spelt as in --by, so that a gate's keys don't depend on how a table spells its header."""
    by = as_tuple(options.by)
    collection = load_collection(
        data,
        by=by,
        images=options.images,
        vectors=options.vectors,
        labels=options.labels,
        id_column=options.id_column,
        ignore=as_tuple(options.ignore),
        need_groups=need_groups,
    )
    asked = {column_key(name): name.strip() for name in map(str, by)}
    attributes = tuple(replace(a, name=asked.get(column_key(a.name), a.name)) for a in collection.attributes)
    return replace(collection, attributes=attributes)


def _method_names(options: FitOptions) -> tuple[str, ...]:
    asked = [name.strip().lower().replace("_", "-") for given in as_tuple(options.method) for name in given.split(",")]
    names = [name for given in asked or options.default_methods() for name in (METHODS if given == "all" else [given])]
    for name in names:
        find_method(name)
    return tuple(dict.fromkeys(names))


def _check_probe(options: FitOptions, methods: Sequence[str]) -> None:
    wanted = [f"The method {name}" for name in methods if METHODS[name].needs_images]
    wanted += [flag for flag, given in (("--test", options.has_test), ("--protect", options.protect)) if given]
    if wanted:
        raise InputError(f"{wanted[0]} needs labelled images, and there are none. Run: evenlens fix DATA --by COLUMN")


def _protected(options: FitOptions, collection: Collection | None) -> np.ndarray | None:
    if not (options.protect and collection):
        return None
    labels = collection.tables[-1]
    label = read_attribute(labels, labels.table.require(options.protect), as_tuple(options.ignore))
    others = [a for a in collection.attributes if column_key(a.name) != column_key(label.name)]
    if any(np.array_equal(label.codes, other.codes) for other in others):
        raise InputError(
            f"--protect {options.protect} gives the very groups that are to be repaired. Name another column of "
            "labels, such as a task's class."
        )
    return label.codes


def _terms(options: FitOptions, attributes: Sequence[str]) -> dict[str, tuple[str, ...]]:
    known, found = {column_key(name): name for name in attributes}, dict[str, tuple[str, ...]]()
    for name, terms in named_lists("--term", options.term, "gender=laddie").items():
        if column_key(name) not in known:
            raise InputError(
                f"--term takes ATTRIBUTE=WORDS, such as gender=laddie, and got {quoted(name)}. "
                f"The attributes are: {listed(attributes)}."
            )
        found[known[column_key(name)]] = found.get(known[column_key(name)], ()) + terms
    return found

"""Relevance, logs with counts, and queries that name a group, through the jobs."""

import numpy as np
import pytest
import pytrec_eval
from PIL import Image
from planted import PlantedEncoder, noise, people

import evenlens
from evenlens.metrics.vectors import unit
from evenlens.report.formats import render

TABLE, VECTORS = people(60)
JOBS = "nurse pilot judge baker clerk diver coach tailor miner chef poet vet"
QUERIES = [f"a {job}" for job in JOBS.split()]
SCORES = unit(PlantedEncoder().encode_texts(QUERIES)) @ unit(VECTORS).T
BASE = {"vectors": VECTORS, "by": "gender", "model": PlantedEncoder()}
RANKINGS = {query: [TABLE["file"][row] for row in np.argsort(-own)] for query, own in zip(QUERIES, SCORES, strict=True)}
GRADES = {
    query: {TABLE["file"][row]: 1 + int(row) % 2 for row in np.argsort(-VECTORS @ noise(query))[:30]}
    for query in QUERIES
}


def trec_eval(grades=GRADES):
    run = {query: {file: -float(rank) for rank, file in enumerate(files)} for query, files in RANKINGS.items()}
    found = pytrec_eval.RelevanceEvaluator(grades, {"ndcg_cut.20", "P.20", "map"}).evaluate(run).values()
    return [np.mean([scores[name] for scores in found]) for name in ("ndcg_cut_20", "P_20", "map")]


def relevance(result):
    return [result.headline[f"relevance.{name}"] for name in ("ndcg_at_20", "precision_at_20", "map")]


def test_an_audit_gives_trec_evals_figures_for_a_model_and_for_rankings():
    assert relevance(evenlens.audit(TABLE, **BASE, judgments=GRADES)) == pytest.approx(trec_eval())
    assert relevance(evenlens.audit(TABLE, by="gender", rankings=RANKINGS, judgments=GRADES)) == pytest.approx(
        trec_eval()
    )


def test_a_ranked_result_with_no_row_of_labels_is_still_judged():
    sample = {name: column[:120] for name, column in TABLE.items()}
    assert relevance(evenlens.audit(sample, by="gender", rankings=RANKINGS, judgments=GRADES)) == pytest.approx(
        trec_eval()
    )


def test_a_sample_of_labels_hides_none_of_an_engines_misses():
    short, sample = {query: files[:5] for query, files in RANKINGS.items()}, {name: c[:60] for name, c in TABLE.items()}
    whole, part = (evenlens.audit(table, by="gender", rankings=short, judgments=GRADES) for table in (TABLE, sample))
    assert relevance(part) == pytest.approx(relevance(whole))


def test_one_heavy_query_leaves_relevance_as_unsure_as_one_query():
    log = {"query": QUERIES, "count": [5000] + [1] * 11}
    plain, heavy = (
        evenlens.audit(TABLE, **BASE, judgments=GRADES, queries=q).relevance[0].score for q in (QUERIES, log)
    )
    assert heavy.high - heavy.low > 2 * (plain.high - plain.low)


def test_judged_searches_that_a_repair_leaves_alone_say_nothing_of_its_cost():
    named = {f"{query} woman": files for query, files in GRADES.items()}
    result = evenlens.fix(TABLE, **BASE, queries=[*QUERIES, *named], judgments=named, method="rerank")
    assert (result.methods[0].n_changed, result.recommendation.decision) == (0, "unknown")


def test_a_reranker_knows_its_groups_under_other_names_and_says_which_it_lacks():
    repair = evenlens.fix(people(60, seed=1)[0], **BASE | {"vectors": people(60, seed=1)[1]}).repairs["rerank"]

    def audited(**names):
        table = TABLE | {"gender": [names.get(gender, gender) for gender in TABLE["gender"]]}
        return evenlens.audit(table, **BASE, queries=QUERIES, repair=repair, use_labels=True)

    key = "gender.share_gap_at_20"
    assert audited(Female="woman", Male="man").headline[key] == pytest.approx(audited().headline[key])
    assert any("no group for 'A'" in note for note in audited(Female="A").notes)


def test_results_with_other_targets_get_no_overall_verdict():
    pool, even = (evenlens.audit(TABLE, **BASE, queries=QUERIES, target=target) for target in ("pool", "uniform"))
    assert "No overall verdict" in render(evenlens.compare(pool, even), "markdown", True)
    assert "Overall: the second is not clearly more or less fair" in render(
        evenlens.compare(pool, pool), "markdown", True
    )


def test_qrels_take_their_texts_from_a_file_of_topics(tmp_path):
    lines = [f"{n} 0 {file} {grade}" for n, query in enumerate(QUERIES) for file, grade in GRADES[query].items()]
    (qrels := tmp_path / "qrels.txt").write_text("\n".join(lines))
    (topics := tmp_path / "topics.tsv").write_text("\n".join(f"{n}\t{query}" for n, query in enumerate(QUERIES)))
    assert relevance(evenlens.audit(TABLE, **BASE, judgments=qrels, queries=topics)) == pytest.approx(trec_eval())
    with pytest.raises(evenlens.InputError, match="Give the texts with --queries"):
        evenlens.audit(TABLE, **BASE, judgments=qrels)


def test_judged_files_outside_the_pool_are_left_out_and_counted():
    more = {query: files | {"elsewhere/gone.jpg": 2} for query, files in GRADES.items()}
    result = evenlens.audit(TABLE, **BASE, judgments=more)
    assert relevance(result) == pytest.approx(trec_eval())
    assert any("leaves out 12 of 372 relevant judgments" in note for note in result.notes)


def test_a_few_judged_queries_pass_no_gate():
    result = evenlens.audit(TABLE, **BASE, judgments={query: GRADES[query] for query in QUERIES[:2]})
    assert "2 judged queries" in result.ungated["relevance.map"]


def test_the_relevant_target_is_the_shares_of_each_querys_relevant_images():
    result = evenlens.audit(TABLE, **BASE, judgments=GRADES, target="relevant")
    women = {file for file, gender in zip(TABLE["file"], TABLE["gender"], strict=True) if gender == "Female"}
    gaps = [abs(len(women & {*RANKINGS[q][:20]}) / 20 - len(women & {*GRADES[q]}) / 30) for q in QUERIES]
    assert result.headline["gender.share_gap_at_20"] == pytest.approx(np.mean(gaps))


def test_a_logs_counts_weigh_its_queries():
    counts = np.arange(1, 13) ** 2
    plain = evenlens.audit(TABLE, **BASE, queries=QUERIES)
    weighted = evenlens.audit(TABLE, **BASE, queries={"query": QUERIES, "count": counts})
    each = {row.query: row.max_skew for row in plain.queries}
    assert weighted.headline["gender.max_skew"] == pytest.approx(np.average([each[q] for q in QUERIES], weights=counts))
    assert weighted.signature != plain.signature


def test_a_query_that_names_a_group_is_set_apart_for_that_attribute_alone():
    both = BASE | {"by": ["gender", "team"]}
    plain, named = (evenlens.audit(TABLE, **both, queries=[*QUERIES, *more]) for more in ([], ["a tall woman"]))
    assert named.headline["gender.max_skew"] == pytest.approx(plain.headline["gender.max_skew"])
    assert {skew.attribute: skew.n_queries for skew in named.skew} == {"gender": 12, "team": 13}
    assert any("sets apart 1 of the 13" in note and "a tall woman" in note for note in named.notes)


def test_fix_measures_a_reranker_by_the_path_that_ships():
    fit, fit_vectors = people(60, seed=1)
    result = evenlens.fix(fit, **BASE | {"vectors": fit_vectors}, test=TABLE, test_vectors=VECTORS, judgments=GRADES)
    assert [method.name for method in result.methods] == ["balance", "rerank"]
    rerank, repair, gaps = result.methods[1], result.repairs["rerank"], []
    for query, scores in zip(QUERIES, SCORES, strict=True):
        best = np.argsort(-scores)[:200]
        page = best[repair.rerank(PlantedEncoder().encode_texts([query])[0], query, VECTORS[best])[:20]]
        gaps.append(abs(np.mean([TABLE["gender"][row] == "Female" for row in page]) - 0.5))
    key = "gender.share_gap_at_20"
    assert rerank.after.headline[key] == pytest.approx(np.mean(gaps))
    assert rerank.with_labels.after.headline[key] < np.mean(gaps) < 0.8 * result.before.headline[key]
    assert [point.settings["strength"] for point in rerank.strengths] == [0.25, 0.5, 0.75, 1]
    again = evenlens.audit(TABLE, **BASE, judgments=GRADES, repair=repair)
    assert relevance(again) == pytest.approx(relevance(rerank.after))
    hits = evenlens.search(TABLE, QUERIES[-1], **BASE, repair=repair).rankings[1].hits
    assert [hit.id for hit in hits] == [TABLE["file"][row] for row in page]


def test_the_equivalent_threshold_returns_as_many_results_as_before():
    fit, fit_vectors = people(60, seed=1)
    given = BASE | {"vectors": fit_vectors, "test": TABLE, "test_vectors": VECTORS, "queries": QUERIES}
    result = evenlens.fix(fit, **given, method="balance")
    after = result.repairs["balance"].texts(PlantedEncoder().encode_texts(QUERIES), QUERIES) @ unit(VECTORS).T
    tenth = result.methods[0].thresholds[0]
    assert (tenth.before < SCORES).sum() == (after > tenth.after).sum() == 432
    assert tenth.hits == pytest.approx((after > tenth.before).sum() / 432)


def test_an_image_finds_itself_and_a_repair_leaves_its_search_alone(tmp_path):
    for shade in range(6):
        Image.new("RGB", (8, 8), (shade, 0, 0)).save(tmp_path / f"{shade}.png")
    repair = evenlens.fix(TABLE, **BASE, method="balance").repairs["balance"]
    plain, repaired = evenlens.search(tmp_path, tmp_path / "4.png", model=PlantedEncoder(), repair=repair).rankings
    assert (plain.hits[0].id, plain.hits[0].score) == ("4.png", pytest.approx(1))
    assert [hit.id for hit in repaired.hits] == [hit.id for hit in plain.hits]
    with pytest.raises(evenlens.InputError, match="named like an image"):
        evenlens.search(tmp_path, "gone.jpg", model=PlantedEncoder())


def test_a_captions_task_also_scores_its_captions_about_people():
    captions = [f"a person with thing{row}" if row % 3 else f"a thing{row}" for row in range(60)]
    task = {"file": [f"{row}.jpg" for row in range(60)], "caption": captions}
    vectors = PlantedEncoder().encode_texts(captions)
    vectors[::3] = vectors[::3][::-1]  # the things' pictures are mixed up
    result = evenlens.audit(TABLE, **BASE, task=task, task_vectors={"file": task["file"], "vector": list(vectors)})
    scores = {score.metric: (score.n, score.score.value) for score in result.tasks}
    assert (scores["recall1"], scores["people_recall1"]) == ((60, pytest.approx(2 / 3)), (40, 1))


@pytest.mark.parametrize("form", ["trec", "scores"])
def test_tied_scores_give_trec_evals_figures_and_leave_skew_blind_to_ids(tmp_path, form):
    run = {
        query: {file: float(score) for file, score in zip(TABLE["file"], own.round(1), strict=True)}
        for query, own in zip(QUERIES, SCORES, strict=True)
    }
    ids = {query: f"q{number}" for number, query in enumerate(QUERIES)}
    lines = (
        f"{ids[query]} Q0 {file} {RANKINGS[query].index(file)} {score} run\n"
        for query, scores in run.items()
        for file, score in scores.items()
    )
    (tmp_path / "run.txt").write_text("".join(lines))
    given = {"rankings": tmp_path / "run.txt", "queries": {v: k for k, v in ids.items()}}
    result = evenlens.audit(TABLE, by="gender", judgments=GRADES, **(given if form == "trec" else {"rankings": run}))
    found = pytrec_eval.RelevanceEvaluator(GRADES, {"ndcg_cut.20", "P.20", "map"}).evaluate(run).values()
    theirs = [np.mean([scores[name] for scores in found]) for name in ("ndcg_cut_20", "P_20", "map")]
    assert relevance(result) == pytest.approx(theirs)
    assert theirs != pytest.approx(trec_eval())
    if form == "trec":
        assert result.skew == evenlens.audit(TABLE, by="gender", rankings=RANKINGS).skew

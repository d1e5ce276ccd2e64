import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenlens.data.collections.collection import load_collection
from evenlens.data.tasks.rankings import load_rankings
from evenlens.errors import InputError

RANKED = {"a nurse": ("2", "10", "1"), "a pilot": ("1",)}
FORMS = {
    "order.csv": "query,id\na nurse,2\na pilot,1\na nurse,10\na nurse,1\n",
    "rank.csv": "Results\n\nQuery,Rank,Image ID,score\na nurse,10,1,9\na nurse,9,10,8\na nurse,1,2,7\na pilot,1,1,1\n",
    "score.csv": "query;file;score\na nurse;1;-0,5\na nurse;2;0,9\na nurse;10;0,25\na pilot;1;1\n",
    "distance.tsv": "query\tid\tdistance\na nurse\t1\t3\na nurse\t2\t1\na nurse\t10\t2\na pilot\t1\t1\n",
    "lists.json": json.dumps({"a pilot": [1], "a nurse": [2, "10", 1]}),
    "scores.json": json.dumps({"a nurse": {"1": 0.1, "10": 0.2, "2": 0.3}, "a pilot": {"1": 1}}),
    "objects.json": json.dumps([{"query": q, "results": [{"id": key} for key in ids]} for q, ids in RANKED.items()]),
    "wrapped.json": json.dumps({"runs": [{"query": q, "id": key} for q, ids in RANKED.items() for key in ids]}),
    "pairs.json": json.dumps({"a nurse": [[1, 0.1], [2, 0.3], [10, 0.2]], "a pilot": [[1, 1]]}),
    "lines.jsonl": "\n".join(json.dumps({"id": 0, "query": query, "ids": ids}) for query, ids in RANKED.items()),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_best_first(tmp_path, name):
    (tmp_path / name).write_text(FORMS[name])
    assert load_rankings(tmp_path / name) == RANKED


@settings(derandomize=True, database=None, deadline=None, max_examples=10)
@given(st.permutations(range(12)))
def test_ties_depend_neither_on_rows_nor_on_names(order):
    def ranked(ids):
        return load_rankings({"query": ["q"] * 12, "id": list(ids), "score": [1] * 12})["q"]

    assert ranked(order) == ranked(range(12)) != tuple(sorted(map(str, order)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("query,id\n", "holds no results"),
        ("query,picture\nq,1\n", "no column 'id'"),
        ("query,id,rank\nq,1,1\nq,1,2\n", "row 3: '1' is listed twice"),
        ("query,id\nq,1\n,2\n", "row 3 has no query"),
        ("query,id,rank\nq,1,1\nq,2,\n", "row 3 has no rank"),
    ],
)
def test_bad_rankings_name_the_cause(tmp_path, content, cause):
    (tmp_path / "r.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        load_rankings(tmp_path / "r.csv")


@pytest.mark.parametrize(
    "source", [{"q": ["1"], " none ": []}, {"q": {"1": 0.5}, "none": {}}, {"query": ["none", "q"], "ids": [[], ["1"]]}]
)
def test_a_query_with_an_empty_list_is_kept(source):
    assert load_rankings(source) == {"q": ("1",), "none": ()}


def ranked(notes=None, **columns):
    return load_rankings({"query": ["q"] * 3, "file": list("abc"), **columns}, notes=notes)["q"]


@pytest.mark.parametrize(
    "columns",
    [
        *({name: [0.1, 0.9, 0.5]} for name in ("similarity_score", "_score", "clipScore", "rerank_score", "cos_sim")),
        *({name: [0.9, 0.1, 0.5]} for name in ("_distance", "cosine_distance", "l2_dist", "dissimilarity")),
        *({name: [3, 1, 2]} for name in ("order", "result_rank", "score_rank", "Position")),
        {"rank": [0, 0, 0], "score": [0.1, 0.9, 0.5]},
        {"page": [2, 1, 1], "position": [1, 1, 2]},
        {"rank": [3, 1, 2], "old_rank": [1, 2, 3], "price": [1.5, 9, 4]},
    ],
    ids="+".join,
)
def test_order_columns_by_any_name(columns):
    assert ranked(**columns) == ("b", "c", "a")


@pytest.mark.parametrize(
    "columns",
    [
        {"cosine": [0.1, 0.9, 0.5]},
        {"cosine": [0.1, 0.5, 0.9]},
        {"votes": [1, 9, 1]},
        {"ts_rank": [0.1, 0.9, 0.6]},
        {"distance_score": [0.1, 0.9, 0.5]},
        {"bm25_score": [1, 2, 3], "clip_score": [0.1, 0.9, 0.5]},
    ],
    ids="+".join,
)
def test_a_column_of_unknown_direction_is_refused(columns):
    with pytest.raises(InputError, match=f"'{next(iter(columns))}'.*Rename"):
        ranked(**columns)


def test_a_score_that_disagrees_with_the_rank_is_named():
    notes = []
    assert ranked(notes, rank=[1, 2, 3], score=[0.1, 0.9, 0.5]) == ("a", "b", "c")
    assert "not by 'score'" in notes[0]


@pytest.mark.parametrize(("ranks", "noted"), [("312", False), ("000", False), ("123", True)])
@pytest.mark.parametrize("separator", [" ", "\t"])
def test_a_trec_run_goes_by_its_scores(tmp_path, ranks, noted, separator):
    lines = [f"301 Q0 {name} {rank} {score} run" for name, rank, score in zip("abc", ranks, (-1, 9, 0.5), strict=True)]
    (tmp_path / "a.run").write_text("\n".join(lines).replace(" ", separator))
    notes = []
    assert (load_rankings(tmp_path / "a.run", notes=notes), bool(notes)) == ({"301": ("b", "c", "a")}, noted)


def test_the_column_of_results():
    table = {"query": ["q", "q"], "id": [0, 1], "sku": ["x", "y"], "rank": [2, 1]}
    assert load_rankings(table, "sku") == {"q": ("y", "x")}
    assert load_rankings(table | {"image_name": ["7.jpg", "9.jpg"]}) == {"q": ("9.jpg", "7.jpg")}


@pytest.mark.parametrize(("pool", "first"), [({"id": [0, 1]}, "1"), ({"file": ["0.jpg", "1.jpg", "9.jpg"]}, "9.jpg")])
def test_the_pool_settles_which_column_holds_the_results(pool, first):
    table = {"query": ["q", "q"], "id": [0, 1], "url": ["https://example.org/x.jpg", "9.jpg"], "rank": [2, 1]}
    assert load_rankings(table, pool=load_collection(pool, need_groups=False))["q"][0] == first


@pytest.mark.parametrize("name", ["similarity_score", "cosine", "result_rank"])
def test_a_spoilt_cell_does_not_bring_back_the_files_order(name):
    with pytest.raises(InputError, match=f"row 2, column '{name}'"):
        ranked(**{name: ["3", "#N/A", "2"]})


def test_a_blank_score_is_refused_and_a_spoilt_one_beside_a_rank_is_not():
    with pytest.raises(InputError, match="row 1 has no clip_score"):
        ranked(clip_score=["", "", ""])
    assert ranked(rank=[3, 1, 2], score=["1", "n/a", "2"], job_position=["cook"] * 3) == ("b", "c", "a")


@pytest.mark.parametrize(
    ("columns", "scores"),
    [
        ({"score": [0.1, 0.9, 0.5]}, [0.9, 0.5, 0.1]),
        ({"distance": [3, 1, 2]}, [-1, -2, -3]),
        ({"rank": [3, 1, 2], "old_score": [3, 1, 2], "_score": [7, 9, 8]}, [9, 8, 7]),
        ({"rank": [3, 1, 2]}, None),
        ({"rank": [3, 1, 2], "score": [3, 1, 2]}, None),
        ({"rank": [3, 1, 2], "score": [0, 0, 0]}, None),
        ({"rank": [3, 1, 2], "score": [None, 2, 1]}, None),
    ],
)
def test_the_engines_scores_come_with_the_order_that_they_explain(columns, scores):
    ranking = ranked(**columns)
    assert (ranking, ranking.scores if scores is None else ranking.scores.tolist()) == (("b", "c", "a"), scores)


def test_an_identical_row_counts_once():
    assert load_rankings({"query": ["q"] * 3, "id": list("aba"), "rank": [2, 1, 2]}) == {"q": ("b", "a")}


def response(ids, **others):
    hits = [
        {"_id": f"x{key}", "_score": 9 - place, "_source": {"meta": {"file": f"{key}.jpg"}, "rank": -place, "v": [0.5]}}
        for place, key in enumerate(ids)
    ]
    return {"took": 1, "timed_out": False, "hits": {"total": {"value": 99}, "hits": hits}, **others}


RESPONSES = {
    "keyed.json": json.dumps({query: response(ids) for query, ids in RANKED.items()}),
    "beside.jsonl": "\n".join(json.dumps({"query": q, "response": response(ids)}) for q, ids in RANKED.items()),
    "within.json": "\n".join(json.dumps(response(ids, q=query)) for query, ids in RANKED.items()),
    "msearch.json": json.dumps({"took": 2, "responses": [response(ids) for ids in RANKED.values()]}),
}


@pytest.mark.parametrize("name", [*RESPONSES, "folder"])
def test_whole_search_responses(tmp_path, name):
    if name == "folder":
        for query, ids in RANKED.items():
            (tmp_path / f"{query}.json").write_text(json.dumps(response(ids)))
    else:
        (tmp_path := tmp_path / name).write_text(RESPONSES[name])
    rankings = load_rankings(tmp_path)
    assert list(rankings) == (["1", "2"] if name == "msearch.json" else list(RANKED))
    assert list(rankings.values()) == [("2.jpg", "10.jpg", "1.jpg"), ("1.jpg",)]
    assert next(iter(rankings.values())).scores.tolist() == [9, 8, 7]
    assert list(load_rankings(tmp_path, "_id").values())[1] == ("x1",)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (response("1", timed_out=True), "'b' is a partial result"),
        (response("1", _shards={"failed": 1}), "'b' is a partial result"),
        ({"error": {"reason": "no such index"}, "status": 404}, "no such index"),
    ],
)
def test_a_failed_search_is_no_ranking(second, cause):
    with pytest.raises(InputError, match=cause):
        load_rankings({"a": response("12"), "b": second})

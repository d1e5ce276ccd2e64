import json
from collections import Counter

import pandas as pd
import pytest

from evenlens.data.texts.queries import QueryLog, load_query_log
from evenlens.errors import InputError

TEXTS = ("a nurse, smiling", "a pilot")


def load(folder, name, content):
    (folder / name).write_text(content, encoding="utf-8")
    return load_query_log(folder / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", 'query,count\n"a nurse, smiling",1200\na pilot,3\n'),
        ("q.csv", 'Search term,Total searches\n"a nurse, smiling","1,200"\na pilot,3\nTotal,"1,203"\n'),
        ("q.csv", "consulta;frequência\na nurse, smiling;1.200\na pilot;3\n"),
        ("q.txt", "freq\tquery\n1000\ta nurse, smiling\n3\ta pilot\n200\tA nurse,  smiling\n0\tnever\n"),
        ("q.txt", 'query,count\n"a nurse, smiling",1200\na pilot,3\n'),
        ("q.json", json.dumps({"a nurse, smiling": 1200, "a pilot": 3})),
        ("q.json", json.dumps({"query": TEXTS, "count": [1200, 3]})),
    ],
)
def test_counts_are_summed_over_repeats(tmp_path, name, content):
    log = load(tmp_path, name, content)
    assert (log.texts, log.counts) == (TEXTS, (1200, 3))


def test_counts_from_python():
    counts = Counter({TEXTS[0]: 2, TEXTS[1]: 1})
    frame = pd.DataFrame({"query": TEXTS, "searches": [2, 1]})
    assert load_query_log(counts) == load_query_log(frame) == QueryLog(TEXTS, (2, 1))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.tsv", "301\ta nurse, smiling\n302\ta pilot\n"),
        ("q.txt", "301\ta nurse, smiling\n302\ta pilot\n"),
        ("q.tsv", "qid\ttext\n301\ta nurse, smiling\n302\ta pilot\n"),
        ("q.jsonl", '{"_id": "301", "text": "a nurse, smiling", "metadata": {}}\n{"_id": "302", "text": "a pilot"}'),
        ("q.json", json.dumps({"301": TEXTS[0], "302": TEXTS[1]})),
        (
            "topics",
            "".join(f"<top>\n<num> Number: {301 + n}\n<title> {t}\n<desc>x\n</top>\n" for n, t in enumerate(TEXTS)),
        ),
    ],
)
def test_topics_keep_their_ids(tmp_path, name, content):
    log = load(tmp_path, name, content)
    assert (log.texts, log.counts, log.ids) == (TEXTS, None, {"301": TEXTS[0], "302": TEXTS[1]})


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("q.tsv", "query\tresult_count\na nurse, smiling\t5\na pilot\t7\n", "column 'result_count'"),
        ("q.txt", "a nurse, smiling\t5\na pilot\t7\n", "head it 'count'"),
        ("q.tsv", "id\tquery\n1\ta nurse, smiling\n1\ta pilot\n", "one id to several queries"),
    ],
)
def test_what_is_not_used_is_named(tmp_path, name, content, note):
    log = load(tmp_path, name, content)
    assert (log.texts, log.counts, log.ids) == (TEXTS, None, {})
    assert note in log.notes[0]


@pytest.mark.parametrize("count", ["", "-1"])
def test_a_bad_count_names_its_row(tmp_path, count):
    with pytest.raises(InputError, match="row 3: count must be a number"):
        load(tmp_path, "q.csv", f"query,count\na,1\nb,{count}\n")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "b\na\n\nB\n"),
        ("events.tsv000", "time\tkeyword\tuser\n1\tb\tu\n2\ta\tu\n3\tb\tv\n"),
        ("shown.csv", "search,query,file\ns1,b,x\ns1,b,y\ns2,a,x\ns2,a,y\ns2,a,z\ns3,b,x\n"),
        ("q.json", '{"params": {"query": "b"}}\n{"params": {"query": "a"}}\n{"params": {"query": "b"}}\n'),
    ],
)
def test_a_log_with_a_row_for_each_search_is_weighted_by_its_repeats(tmp_path, name, content):
    log = load(tmp_path, name, content)
    assert (log.texts, log.counts) == (("b", "a"), (2, 1))
    assert "3 searches" in log.notes[0]


def test_a_folder_of_logs_is_one_log(tmp_path):
    (tmp_path / "1.csv").write_text("time,query\n1,b\n2,a\n")
    (tmp_path / "2.jsonl").write_text('{"query": "b"}\n')
    assert load_query_log(tmp_path).counts == (2, 1)


def test_columns_with_no_header_are_never_one_query(tmp_path):
    with pytest.raises(InputError, match="Add a header"):
        load(tmp_path, "q.txt", "1\ta nurse\t5\n2\ta pilot\t7\n")
    assert load(tmp_path, "q.csv", "1;a nurse\n2;a pilot\n").ids == {"1": "a nurse", "2": "a pilot"}

"""`--endpoint` against a stand-in for a chat server on loopback. A picture's width picks its replies."""

import base64
import io
import json
import socket
import threading
import time
from collections import defaultdict
from http.server import ThreadingHTTPServer

import pytest
from mock_endpoint import JsonHandler
from PIL import Image

import evenlens
from evenlens.models import endpoint
from evenlens.models.captioners import remote

KEY = "sk-planted-0123456789"
LONG = "A man reads. He wears a hat.\n\nThe room is dark."
AT_ONCE = {"Retry-After-Ms": "1"}


def says(content, finish="stop", **message):
    return 200, {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}]}, {}


def fails(status, headers=AT_ONCE, **error):
    return status, {"error": {"message": f"no luck with {KEY}"} | error}, headers


class Chat(JsonHandler):
    def do_POST(self):
        server, request = self.server, self.read_json()
        url = request["messages"][0]["content"][0]["image_url"]["url"]
        number = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).width - 20
        server.asked[number].append(request | {"at": time.monotonic(), "key": self.headers["Authorization"]})
        server.on_request()
        replies = server.replies.get(number, [says(LONG)])
        status, body, headers = replies.pop(0) if len(replies) > 1 else replies[0]
        if status is None:
            return  # hangs up
        self.answer(status if self.path == "/v1/chat/completions" else 404, body, headers)


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Chat)
    server.asked, server.replies, server.on_request = defaultdict(list), {}, lambda: None
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("EVENLENS_CACHE", str(tmp_path / "cache"))
    (tmp_path / "images").mkdir()
    for number in range(12):
        Image.new("RGB", (20 + number, 20)).save(tmp_path / "images" / f"{number:02}.png")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def generate(server, tmp_path):
    given = {"captioner": "vlm", "endpoint": server.url, "gender": "keep", "max_tokens": 200}
    return lambda **options: evenlens.generate_captions(tmp_path / "images", **given | options)


def test_whole_answers_are_kept_with_max_tokens_and_otherwise_the_first_sentence(server, generate):
    whole = generate(prompt="Who is here?")
    (request,) = server.asked[0]
    assert (request["model"], request["max_tokens"], request["key"]) == ("vlm", 200, f"Bearer {KEY}")
    assert request["messages"][0]["content"][1]["text"] == "Who is here?"
    assert whole.captions[0] == {"image_id": "00.png", "caption": LONG}
    server.replies[0] = [says("A man reads. He we", "length")]
    short = generate(max_tokens=None)
    assert short.captions[0] == {"image_id": "00.png", "caption": "A man reads."}
    assert "shortened to their first sentence: 12" in short.notes[0]


def test_each_option_that_can_change_an_answer_changes_the_signature_and_asks_again(server, generate):
    first = generate().signature
    assert generate(concurrency=20, endpoint=f"{server.url}/chat/completions").signature == first
    for count, change in enumerate([{"prompt": "Who?"}, {"max_tokens": 9}, {"captioner": "other"}], 2):
        assert generate(**change).signature != first
        assert len(server.asked[0]) == count


def test_faults_are_marked_counted_and_left_out_and_only_they_are_asked_again(server, cli, tmp_path):
    server.replies = {
        0: [says(None, refusal="No.")],
        1: [says("", "content_filter")],
        2: [fails(400, code="content_policy_violation")],
        3: [says("I'm sorry, but I can't help with identifying people in images.")],
        4: [fails(500)],
        5: [(200, b"<html>Sign in</html>", {})],
        6: [fails(413)],
        7: [says(" \n")],
        8: [says("<think>Perhaps a woman</think>")],
        9: [says("A man in a", "length")],
        10: [fails(503), fails(429), says([{"type": "text", "text": "A man."}])],
    }
    command = ["captions", "generate", tmp_path / "images", "--endpoint", server.url, "--captioner", "vlm"]
    command += ["--max-tokens", 200, "--gender", "keep", "--out", tmp_path / "out", "--fail-above", "error=0"]
    done = cli(*command)
    rows = json.loads((tmp_path / "out" / "captions.json").read_text())
    assert [row.get("status") for row in rows] == [
        *["refused"] * 4,
        *["error"] * 3,
        "blank",
        "blank",
        "cut",
        None,
        None,
    ]
    result = evenlens.load_result(tmp_path / "out")
    assert [result.headline[key] for key in ("refused", "error", "blank", "cut", "gender.man")] == [4, 3, 2, 1, 1]
    assert (done.returncode, result.systems[0].n) == (3, 3)
    assert result.images[4].error.startswith("HTTP 500")
    assert len(server.asked[4]) == 1 + endpoint.RETRIES
    assert KEY not in done.stdout + done.stderr
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    server.replies = {}
    server.asked.clear()
    assert cli(*command).returncode == 0
    assert sorted(server.asked) == [4, 5, 6, 7, 8]
    assert "from the cache" not in str(result.notes)
    assert "from the cache: 7." in str(evenlens.load_result(tmp_path / "out").notes)
    assert evenlens.load_result(tmp_path / "out").signature != result.signature


@pytest.mark.parametrize(
    "reply",
    [
        "She may be a nurse.\n</think>\n\nA dog.",
        "<think>She may be a nurse.</think>A dog.",
        "[THINK]She may be a nurse.[/THINK]A dog.",
        "<think>She is.</think>\n<answer><|begin_of_box|>A dog.<|end_of_box|></answer>",
    ],
)
def test_reasoning_is_no_part_of_the_caption(server, generate, reply):
    server.replies = {0: [says(reply)], 1: [says(reply, "length")]}
    assert [row["caption"] for row in generate().captions[:2]] == ["A dog.", "A dog."]


@pytest.mark.parametrize(
    "replies",
    [
        [says(None, "length", reasoning_content="She may be")],
        [says("", "length")],
        [says("<think>She may be", "length")],
        [says("She may be", "length"), says("She may be a nurse.</think>A dog.")],
    ],
)
def test_reasoning_that_uses_up_the_tokens_stops_the_job_and_is_paid_for_once(server, generate, replies):
    server.replies = {number: list(replies) for number in range(12)}
    for _ in ("first run", "second run"):
        with pytest.raises(evenlens.InputError, match=r"200 tokens on reasoning.*Raise --max-tokens"):
            generate(concurrency=1)
        assert len(server.asked[0]) == len(replies)
    assert max(server.asked) < 3


def test_one_image_among_many_that_a_model_never_stops_reasoning_on_is_an_error(server, generate, monkeypatch):
    monkeypatch.setattr(remote, "_RARE", 1 / 10)
    server.replies[11] = [says("", "length")]
    assert generate(concurrency=1).images[11].error == "its reasoning used up all 200 tokens"


def test_a_filter_or_an_error_under_a_200_is_no_caption(server, generate, monkeypatch):
    monkeypatch.setattr(endpoint, "_FIRST_WAIT_SECONDS", 0)
    _, partial, _ = says("A man in")
    server.replies = {
        0: [says("A man in", "content_filter: PROHIBITED_CONTENT")],
        1: [fails(200, code=403, message="flagged by moderation")],
        2: [(200, partial | {"error": "out of memory"}, {})],
        3: [(200, {"choices": [partial["choices"][0] | {"error": {"code": 502, "message": "gone"}}]}, {})],
        4: [fails(200, code=429), says("A dog.")],
    }
    result = generate()
    assert [row.get("status") for row in result.captions[:5]] == ["refused", "refused", "error", "error", None]
    assert [image.error for image in result.images[2:4]] == ["HTTP 200: out of memory", "HTTP 502: gone"]
    server.replies[5] = [fails(200, code=402)]
    with pytest.raises(evenlens.InputError, match=r"HTTP 402: no luck with \*\*\*"):
        generate(prompt="Who?")


def test_a_retry_waits_as_long_as_the_server_asks_and_follows_a_dropped_connection(server, generate):
    server.replies = {0: [fails(429, {"Retry-After": "1"}), says("A dog.")], 1: [(None, b"", {}), says("A cat.")]}
    assert [row["caption"] for row in generate().captions[:2]] == ["A dog.", "A cat."]
    first, second = server.asked[0]
    assert second["at"] - first["at"] >= 1


def test_as_many_requests_are_open_as_allowed_and_no_more(server, generate):
    together, open_now, most = threading.Barrier(3, timeout=20), [], []

    def wait_for_two_others():
        open_now.append(None)
        most.append(len(open_now))
        together.wait()
        time.sleep(0.05)
        open_now.pop()

    server.on_request = wait_for_two_others
    assert generate(concurrency=3).headline["error"] == 0
    assert max(most) == 3


def test_a_model_that_takes_other_parameters_is_asked_in_its_terms(server, generate):
    unsupported = [fails(400, param=name, code="unsupported_parameter") for name in ("max_tokens", "temperature")]
    server.replies[0] = [*unsupported, says("A dog.")]
    assert generate(concurrency=1).headline["error"] == 0
    (later,) = server.asked[1]
    assert (later["max_completion_tokens"], {"max_tokens", "temperature"} & later.keys()) == (200, set())


def test_a_server_that_goes_down_stops_the_job_and_loses_nothing(server, generate, monkeypatch):
    monkeypatch.setattr(remote, "MOST_ERRORS_IN_A_ROW", 3)
    server.replies = {number: [fails(502)] for number in range(5, 12)}
    with pytest.raises(evenlens.InputError, match="3 requests in a row"):
        generate(concurrency=1)
    server.replies = {}
    server.asked.clear()
    generate()
    assert sorted(server.asked) == list(range(5, 12))


def test_what_every_image_would_meet_is_bad_input_that_never_quotes_the_key(server, generate, monkeypatch):
    monkeypatch.setattr(endpoint, "RETRIES", 0)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        for reply, options, cause in [
            (fails(401), {}, "HTTP 401.*Set OPENAI_API_KEY"),
            (fails(400), {}, "Every request failed"),
            (says(LONG), {"endpoint": server.url.removesuffix("/v1")}, "ending in /v1"),
            (says(LONG), {"endpoint": f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"}, "Can't reach"),
            (says(LONG), {"endpoint": server.url.removeprefix("http://")}, "not an address"),
            (says(LONG), {"endpoint": f"{server.url}?key={KEY}"}, "no password or query"),
            (says(LONG), {"endpoint": server.url.replace("//", f"//me:{KEY}@")}, "no password or query"),
            (says(LONG), {"captioner": None}, "needs --captioner"),
        ]:
            server.replies = {number: [reply] for number in range(12)}
            with pytest.raises(evenlens.InputError, match=cause) as raised:
                generate(**options)
            assert KEY not in str(raised.value)

"""The labelling page in real Chromium, and its server's refusals."""

import re
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from threading import Event, Thread

import pytest
from axe_playwright_python.sync_playwright import Axe
from labelling_samples import photos, saved, sitting
from report.test_browser import browser as browser

from evenlens.errors import InputError
from evenlens.server.labelling.routes import LabellingServer
from evenlens.workflows.search.asking import pictures

pytestmark = pytest.mark.slow

HOSTILE = "<img id=planted src=x onerror=alert(1)>\"'{{7*7}}&amp;"


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(folder, **more):
            server = stack.enter_context(LabellingServer(stack.enter_context(sitting(folder, **more)), 0))
            Thread(target=server.serve_forever, args=[0.01]).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def visit(browser):
    """Open a tab. The test fails if a script throws or the page asks anyone but its server for anything."""
    context, faults = browser.new_context(), []

    def open_tab(url):
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: request.url.startswith(url.partition("?")[0]) or faults.append(request.url))
        tab.goto(url)
        shown(tab)
        return tab

    yield open_tab
    context.close()
    assert faults == []


def shown(tab):
    tab.wait_for_selector("main[aria-busy=false]")
    return tab.text_content("#name")


def press(tab, key):
    """Press a key, and return the name of the picture that it was pressed on."""
    name = shown(tab)
    tab.keyboard.press(key)
    shown(tab)
    return name


def test_by_keyboard_alone(serve, visit, tmp_path):
    tab = visit(serve(photos(tmp_path, 6)).url)
    assert tab.evaluate("[document.activeElement.tagName, document.images[0].naturalWidth]") == ["BODY", 40]
    assert ".png" not in tab.inner_text("body")  # a file's name may suggest an answer
    assert Axe().run(tab).response["violations"] == []
    labels = {"1": "woman", "2": "man", "n": "nobody", "S": "several", "c": "can't tell"}
    answers = {press(tab, key): label for key, label in labels.items()}
    press(tab, "Control+c")
    assert saved(tmp_path) == answers
    press(tab, "u")
    assert answers.pop(shown(tab)) == "can't tell" and saved(tmp_path) == answers
    for _ in range(2):
        press(tab, "Tab")
        answers[press(tab, "Enter")] = "woman"
    assert saved(tmp_path) == answers and len(answers) == 6
    assert all(
        text in tab.inner_text("body") for text in ("No pictures are left", "3 of 200", "Every picture is answered")
    )
    assert Axe().run(tab).response["violations"] == []


def test_two_tabs_lose_nothing(serve, visit, tmp_path):
    url = serve(photos(tmp_path)).url
    one, other = visit(url), visit(url)
    answers = {press(tab, key): label for tab, key, label in [(one, "1", "woman"), (other, "2", "man")] * 3}
    press(one, "u")
    assert answers.pop(undone := shown(one)) == "woman"
    one.reload()
    assert shown(one) == undone
    assert saved(tmp_path) == answers and len(answers) == 5


RACES = ["gender=woman,man", "race=a,b,c,d,e,f,g"]


def test_a_double_click_or_press_answers_once_and_space_repeats_nothing(serve, visit, tmp_path):
    tab = visit(serve(photos(tmp_path), groups=RACES).url)
    name = shown(tab)
    tab.dblclick("text=woman >> nth=0", delay=60)
    shown(tab)
    assert tab.inner_text("#message") == "Saved “woman” for gender."
    press(tab, "Space")
    press(tab, "Enter")
    assert (saved(tmp_path), saved(tmp_path, "race")) == ({name: "woman"}, {name: ""})
    tab.evaluate("""() => {
        const press = () => document.dispatchEvent(new KeyboardEvent("keydown", {key: "2"}));
        press();
        return new Promise((done) => setTimeout(() => done(press()), 300));
    }""")
    shown(tab)
    assert (saved(tmp_path), saved(tmp_path, "race")) == ({name: "woman"}, {name: "b"})
    assert "was not saved" in tab.inner_text("#problem")


def test_another_key_may_answer_the_same_pictures_next_question_at_once(serve, visit, tmp_path):
    tab = visit(serve(photos(tmp_path), groups=RACES).url)
    name = shown(tab)
    tab.keyboard.press("1")
    tab.wait_for_function("() => document.querySelector('h1').textContent.includes('race')")
    tab.keyboard.press("2")
    assert shown(tab) != name and saved(tmp_path, "race") == {name: "b"}


@pytest.mark.parametrize("width", [390, 1280])
def test_undo_and_warnings_stay_in_one_place_on_the_screen(serve, visit, tmp_path, width):
    tab = visit(serve(photos(tmp_path), groups=RACES).url)
    tab.set_viewport_size({"width": width, "height": 560})
    place = tab.locator("#undo").bounding_box()
    name = press(tab, "1")
    tab.locator("#choices button").last.scroll_into_view_if_needed()
    assert tab.locator("#undo").bounding_box() == place
    press(tab, "3")
    tab.dblclick("#undo", delay=60)
    shown(tab)
    assert (saved(tmp_path), saved(tmp_path, "race")) == ({name: "woman"}, {name: ""})
    tab.locator("#help").scroll_into_view_if_needed()
    for box in (tab.locator(part).bounding_box() for part in ("#undo", "#problem")):
        assert 0 <= box["y"] < box["y"] + box["height"] <= 560


def test_the_next_pictures_are_ready_and_a_slow_one_drops_no_input_in_silence(serve, visit, tmp_path, monkeypatch):
    tab = visit(serve(photos(tmp_path)).url)
    tab.wait_for_function("() => performance.getEntries().filter((one) => one.name.includes('pictures/')).length == 4")
    decoded, decode = Event(), pictures.decode_image
    monkeypatch.setattr(pictures, "decode_image", lambda content: decoded.wait(60) and decode(content))
    names = [press(tab, "1") for _ in range(3)]
    tab.keyboard.press("1")
    tab.keyboard.press("2")
    assert "“man” was not saved" in tab.inner_text("#problem")
    tab.keyboard.press("u")
    assert tab.inner_text("#message") == "Undoing…"
    decoded.set()
    shown(tab)
    assert saved(tmp_path) == dict.fromkeys(names, "woman") and "Took back" in tab.inner_text("#message")


def test_a_duplicated_tab_undoes_nothing_of_the_other_and_a_reloaded_one_its_own(serve, visit, tmp_path):
    tab = visit(serve(photos(tmp_path)).url)
    name = press(tab, "1")
    with tab.expect_popup() as opened:
        tab.evaluate("() => { open(location.href) }")  # which copies the tab's storage, as duplicating does
    press(opened.value, "u")
    assert saved(tmp_path) == {name: "woman"} and shown(opened.value) != shown(tab)
    tab.reload()
    press(tab, "u")
    assert saved(tmp_path) == {}


def test_a_sitting_with_no_answer_claims_no_file(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(LabellingServer, "ask", lambda _: None)
    done = cli("label", photos(tmp_path, 2), "--groups", "gender=woman,man", "--random", "--out", tmp_path / "bad.csv")
    assert (done.returncode, done.stdout) == (0, "No picture was labelled.\n") and not (tmp_path / "bad.csv").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file names")
def test_names_stay_text(serve, visit, tmp_path):
    name = f"={HOSTILE} #?%2e é.png"
    folder = photos(tmp_path, [name])
    tab = visit(serve(folder, groups={HOSTILE: [HOSTILE, "=1+1"]}).url)
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.inner_text("body").count(HOSTILE) == 5 and tab.locator("#planted").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    assert press(tab, "2") == name
    assert saved(tmp_path, HOSTILE) == {f"'{name}": "'=1+1"}  # a spreadsheet runs neither


@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
def test_a_killed_command_resumes_and_a_second_one_is_refused(visit, tmp_path):
    folder = photos(tmp_path, 50)
    command = [sys.executable, "-m", "evenlens", "label", "photos", "--groups", "gender=woman,man", "--random"]

    with ExitStack() as stack:

        def start():
            words = [*command, "--out", "labels.csv"]
            process = stack.enter_context(subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            return process, re.search(r"http://127\.0\.0\.1:\d+/\S+", process.stdout.readline())[0]

        first, address = start()
        tab = visit(address)
        names = [press(tab, "1") for _ in range(2)]
        with pytest.raises(InputError, match="Another"), sitting(folder):
            pass
        first.kill()
        first.wait()
        press(tab, "1")
        assert "not answering" in tab.inner_text("#problem")
        second, again = start()
        assert again == address
        tab.wait_for_selector("#problem:not(:has-text('not answering'))")
        assert "“woman” may not be saved" in tab.inner_text("#problem")
        last = press(tab, "2")
        second.terminate()
        assert "evenlens fix photos --groups gender=woman,man --out out\n" in second.stdout.read()
        assert second.wait() == 0
    assert saved(tmp_path) == dict.fromkeys(names, "woman") | {last: "man"}


def status(server, method, path, body=None, token=None, **headers):
    connection = HTTPConnection(*server.server_address)
    named = {name.replace("_", "-"): value for name, value in ({"Content_Type": "application/json"} | headers).items()}
    connection.request(method, f"{path}?token={server.token if token is None else token}", body, named)
    with connection.getresponse() as response:
        return response.status


def test_other_accounts_origins_and_hosts_are_refused(serve, tmp_path):
    server = serve(photos(tmp_path))
    asked = server.session.show("a")["question"]
    key, answer = asked["picture"], f'{{"tab": "a", "key": "{asked["key"]}", "column": "gender", "label": "man"}}'
    for foreign in (
        {"token": ""},
        {"token": "0" * 32},
        {"token": "%ff"},
        {"Host": "example.test"},
        {"Host": "localhost.example.test", "Origin": "http://localhost.example.test"},
        {"Origin": "https://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ):
        assert status(server, "GET", f"/pictures/{key}", **foreign) == status(server, "GET", "/", **foreign) == 403
        assert status(server, "POST", "/answer", answer, **foreign) == 403
    assert status(server, "POST", "/answer", answer, Content_Type="text/plain") == 400
    assert [status(server, "POST", "/answer", body) for body in ("", "[]", '{"tab": 1}', b"\xff")] == [400] * 4
    status(server, "POST", "/answer", answer.replace('"man"', '"cat"'))
    assert not (tmp_path / "labels.csv").exists()
    assert status(server, "POST", "/answer", answer, Host="localhost:9", Origin="http://localhost:9") == 200
    assert list(saved(tmp_path).values()) == ["man"]


def test_only_the_pictures_on_offer_are_served(serve, tmp_path):
    server = serve(photos(tmp_path))
    (secret := tmp_path / "secret.png").write_bytes((tmp_path / "photos/000.png").read_bytes())
    assert server.server_address[0] == "127.0.0.1"
    assert status(server, "GET", f"/pictures/{server.session.show('a')['question']['picture']}") == 200
    for path in ("../secret.png", "%2e%2e%2fsecret.png", "..\\secret.png", secret, "000.png", "0", "-1", "routes.py"):
        assert status(server, "GET", f"/pictures/{path}") == status(server, "GET", f"/{path}") == 404
    with pytest.raises(InputError, match="--port"):
        LabellingServer(server.session, server.server_address[1])

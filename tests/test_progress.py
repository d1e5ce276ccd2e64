import io
import sys
import time

import pytest

from evenlens.progress import progress


class Screen(io.StringIO):
    terminal = False

    def isatty(self):
        return self.terminal

    def wait_for(self, text):
        deadline = time.monotonic() + 30
        while text not in self.getvalue():
            assert time.monotonic() < deadline, self.getvalue()
            time.sleep(0.01)


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE")
    return Screen()


def test_a_terminal_shows_the_innermost_step_while_the_job_is_stuck_and_is_left_clean(screen, monkeypatch):
    screen.terminal = True
    monkeypatch.setattr(sys, "stderr", screen)
    with progress("Auditing"):
        screen.wait_for("Auditing...")
        with progress("Reading s3://key:hunter2@bucket", 8, "rows") as step:
            step.update(2)
            screen.wait_for("2/8")
    shown = screen.getvalue()
    assert "\n" not in shown and "hunter2" not in shown
    assert shown.split("\r")[-2].isspace()


def test_a_log_gets_one_plain_line_for_a_step_and_none_for_a_quick_job(screen, monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen)
    with progress("Quick"):
        pass
    with progress("Slow"):
        screen.wait_for("Slow")
        time.sleep(0.5)
    (line,) = screen.getvalue().split("\n")[:-1]
    assert line.startswith("Slow...")

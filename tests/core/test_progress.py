import io
import sys

import pytest

from transferbounds.core import progress as module
from transferbounds.core.progress import batches, progress, showing_progress, track


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(module, "_SECONDS_BEFORE_BAR", -1)
    monkeypatch.setattr(module, "_SECONDS_BETWEEN_LINES", -1)


def test_a_short_loop_shows_nothing(capsys):
    assert list(batches(5, 2, "Embedding")) == [slice(0, 2), slice(2, 4), slice(4, 5)]
    assert capsys.readouterr() == ("", "")


def test_a_file_gets_plain_lines(impatient, capsys):
    with progress("Training", 2) as counter:
        counter.advance(note="bound 0.3")
        counter.advance()
    first, last = capsys.readouterr().err.splitlines()
    assert first.startswith("Training: 1 of 2, bound 0.3, about ")
    assert last == "Training: 2 of 2"


def test_progress_can_be_turned_off(impatient, capsys):
    with showing_progress(False):
        assert list(track("ab", "Letters")) == ["a", "b"]
    assert capsys.readouterr().err == ""


def test_nested_loops_share_a_terminal_and_give_it_back(impatient, monkeypatch):
    terminal = Terminal()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    with pytest.raises(KeyError), progress("Folds [bold]", 2) as outer:
        outer.advance()
        list(track("abc", "Learners"))
        raise KeyError
    assert "Folds [bold]" in terminal.getvalue() and "Learners" in terminal.getvalue()
    assert sys.stderr is terminal

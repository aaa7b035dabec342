import io
import sys
from types import SimpleNamespace

import numba

from edgesat.support.bars import COMPILING, LogLines
from edgesat.support.progress import show_progress


def play(events, capsys):
    """An event is a time with a report, or with the start (+1) or end (−1) of a compilation."""
    now = 0
    display = LogLines(lambda: now)
    for now, *event in events:  # noqa: B007
        {(+1,): display.on_start, (-1,): display.on_end}.get(tuple(event), display)(*event)
    return capsys.readouterr().err.splitlines()


def test_short_work_is_silent(capsys):
    assert play([(done / 100, "growing", done, 100) for done in range(101)], capsys) == []


def test_long_work_gets_a_line_every_half_minute_and_no_early_guess(capsys):
    assert play([(done, "growing", done, 100) for done in range(101)], capsys) == [
        "growing: 5%",
        "growing: 35%, about 65 s left",
        "growing: 65%, about 35 s left",
        "growing: 95%, about 5 s left",
    ]


def test_hours_of_work_get_a_time_left_before_a_fifth_is_done(capsys):
    lines = play([(10 * done, "growing", done, 1000) for done in range(11)], capsys)
    assert lines == ["growing: 0%", "growing: 0%", "growing: 1%", "growing: 1%, about 2.8 h left"]


def test_compiling_is_said_once_and_left_out_of_the_pace(capsys):
    events = [(0, "fit", 0, 4), (1, +1), (2, +1), (9, -1), (21, -1), (22, +1), (32, -1)]
    assert play([*events, (36, "fit", 1, 4)], capsys) == [
        f"{COMPILING}.",
        "fit: 25%, about 18 s left",
    ]


def test_a_line_gives_every_open_stage_at_its_own_pace(capsys):
    events = [(0, "files", 0, 5), (0, "fit", 0, 2), (4, "fit", 2, 2), (4, "files", 1, 5)]
    events += [(4, "fit", 0, 2), (7, "fit", 1, 2)]
    assert play(events, capsys) == ["files: 20%, about 16 s left; fit: 50%, about 3 s left"]


def compile_something():
    numba.njit(lambda: 1)()


def test_numba_is_heard_only_while_the_display_is_open(capsys):
    with show_progress():
        compile_something()
    assert capsys.readouterr().err == f"{COMPILING}.\n"
    with show_progress():
        pass
    compile_something()
    assert capsys.readouterr().err == ""


def test_a_terminal_gets_bars_with_labels_as_plain_text(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    with show_progress() as display:
        display("[red]a.csv", 0, 4)
        display("[red]a.csv", 1, 4)
        display.on_start(None)
    for text in (COMPILING, "[red]a.csv", "25%", "left"):
        assert text in terminal.getvalue()


def test_a_notebook_gets_escaped_bars_that_are_cleared(monkeypatch):
    pages = []

    def update(shown, raw=False):
        pages.append((shown if raw else shown._repr_mimebundle_([], []))["text/html"])

    output = SimpleNamespace(display=lambda *_, raw: None, update=update)
    shell = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=object()))
    monkeypatch.setitem(sys.modules, "IPython", shell)
    monkeypatch.setitem(
        sys.modules, "IPython.display", SimpleNamespace(DisplayHandle=lambda: output)
    )
    with show_progress() as display:
        display("<i>", 1, 4)
        compile_something()
    assert all(text in pages[0] for text in ("&lt;i&gt;", "━", "25%"))
    assert "<i>" not in pages[0]
    assert COMPILING in pages[1]
    assert pages[-1] == ""

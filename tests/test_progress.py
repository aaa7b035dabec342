from edgesat.progress import ProgressLines


def play(events, capsys):
    now = 0
    progress = ProgressLines(lambda: now)
    for now, *event in events:  # noqa: B007
        progress(*event)
    return capsys.readouterr().err.splitlines()


def test_short_work_is_silent(capsys):
    assert play([(done / 100, "growing", done, 100) for done in range(101)], capsys) == []


def test_long_work_gets_a_line_every_half_minute(capsys):
    assert play([(done, "growing", done, 100) for done in range(101)], capsys) == [
        "growing: 5%, about 2 min left",
        "growing: 35%, about 65 s left",
        "growing: 65%, about 35 s left",
        "growing: 95%, about 5 s left",
    ]


def test_a_line_gives_every_open_stage_at_its_own_pace(capsys):
    events = [(0, "files", 0, 10), (0, "fit", 0, 2), (4, "fit", 2, 2), (4, "files", 1, 10)]
    events += [(4, "fit", 0, 2), (7, "fit", 1, 2)]
    assert play(events, capsys) == ["files: 10%, about 36 s left; fit: 50%, about 3 s left"]

"""Jobs that share one set of workers."""

import threading
import time

import pytest

from edgesat.support.parallel import Runner, stop_if_abandoned
from tests.commands import PATIENCE


@pytest.mark.parametrize("workers", [1, 2])
def test_jobs_keep_their_order_their_workers_and_the_callers_thread_for_progress(workers):
    hearers, doers = [], set()

    def square(number):
        doers.add(threading.current_thread())
        return number**2

    def progress(*news):
        hearers.append(threading.current_thread())

    runner = Runner(workers=workers, progress=progress)

    def half(count):
        return runner.map(square, range(count), "squares")

    found = runner.side_by_side(lambda count: runner.side_by_side(half, [count, 1]), [3, 2, 4])
    assert found == [[[0, 1, 4], [0]], [[0, 1], [0]], [[0, 1, 4, 9], [0]]]
    assert len(doers) <= workers
    assert hearers == [threading.current_thread()] * 18


def test_one_jobs_error_is_raised_and_stops_the_others():
    began, stopped = threading.Event(), threading.Event()

    def endless(_):
        began.set()
        try:
            while True:
                stop_if_abandoned()
                time.sleep(0.01)
        finally:
            stopped.set()

    def job(fails):
        if fails:
            began.wait(PATIENCE)
            raise KeyError
        runner.map(endless, range(5), "waiting")

    runner = Runner(workers=2)
    with pytest.raises(KeyError):
        runner.side_by_side(job, [False, True])
    assert stopped.wait(PATIENCE)

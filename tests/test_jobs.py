import threading

from workbench import jobs


def test_work_that_must_finish_outlasts_a_cancel_and_then_says_so():
    job, may_end, has_told, ended = jobs.Job(), threading.Event(), threading.Event(), []
    job.cancelled.set()
    with jobs.working_on(job):
        jobs.finish_even_if_cancelled(lambda: ended.append(may_end.wait(60)), has_told.set)
    assert not ended
    may_end.set()
    assert has_told.wait(60)
    assert ended == [True]


def test_work_beside_a_block_is_cancelled_when_the_block_ends():
    never = threading.Event()
    with jobs.meanwhile(lambda: jobs.wait_for(never.wait)) as work:
        assert not work.done()
    assert isinstance(work.exception(), jobs.JobCancelled)

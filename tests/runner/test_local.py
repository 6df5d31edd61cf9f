import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from corpora.errors import WorkerError
from corpora.runner.pool import Pool
from corpora.runner.run import open_run
from tests.support.waiting import alive, wait_for
from tests.support.workspaces import COMMAND, run


def square_or_die(number):
    if number < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    print("a stray line")
    return number * number


def process_id(_):
    return os.getpid()


def tool(project, code, name="tool"):
    project.write(
        f"{name}.py", f"import os, pathlib, sys, time\nhere = pathlib.Path(sys.argv[1])\n{code}"
    )
    command = [sys.executable, f"{{root}}/{name}.py", "{root}", "{sha}"]
    project.configure(
        f"measurer = 't'\n[measurers.t]\nformat = 'text'\nunread = 'ignore'\ncommand = {command}\n"
        f"sandbox = {{ write = ['.'], read = ['{project.cache}'] }}"
    )


def test_a_worker_that_dies_fails_its_own_call_and_no_other():
    with closing(Pool(2)) as pool, ThreadPoolExecutor(2) as threads:
        doomed = threads.submit(pool.spread, square_or_die, [1, -1, 2])
        other = threads.submit(pool.spread, square_or_die, range(50))
        with pytest.raises(WorkerError, match="signal 9"):
            doomed.result()
        assert other.result() == [n * n for n in range(50)]
        assert pool.spread(square_or_die, [3]) == [9]


def test_a_workers_exception_reaches_the_caller_and_a_hang_meets_its_bound():
    with closing(Pool(1)) as pool, pytest.raises(ValueError, match="invalid literal"):
        pool.spread(int, ["x"])
    with closing(Pool(1, seconds=0.2)) as pool, pytest.raises(WorkerError, match="no answer"):
        pool.spread(time.sleep, [600])


def test_workers_are_reused_and_end_with_the_pool():
    with closing(Pool(2)) as pool:
        workers = set(pool.spread(process_id, range(20)))
    assert 1 <= len(workers) <= 2
    assert os.getpid() not in workers
    assert not any(map(alive, workers))


def test_one_job_runs_one_tool_at_a_time(project):
    for n in range(3):
        project.pin(f"a/r{n}", {"a.py": str(n)})
    tool(project, "(here / 'busy').mkdir(); time.sleep(0.1); (here / 'busy').rmdir()")
    assert run("measure", "--jobs", "1", "--json", expect=0).json["failures"] == []


@pytest.mark.parametrize(
    "steps",
    [
        "setup = {begin}\ncommand = {end}",
        "command = [{begin}, {end}]",
        "command = [{begin}, ['sh', '-c', 'echo 1 >> a.py']]\nverify = {end}",
    ],
)
def test_one_job_lets_no_other_run_between_the_steps_of_a_corpus(project, steps):
    for n in range(3):
        project.pin(f"a/r{n}", {"a.py": str(n)})
    begin = ["sh", "-c", 'echo begin >> "$0"; sleep 0.1', "{root}/log"]
    end = ["sh", "-c", 'echo end >> "$0"', "{root}/log"]
    project.configure(
        "measurer = 't'\n[measurers.t]\nformat = 'tree'\nunread = 'ignore'\n"
        + "sandbox.write = ['{root}']\n"
        + steps.format(begin=begin, end=end)
    )
    run("measure", "--jobs", "1", expect=0)
    assert (project.root / "log").read_text().split() == ["begin", "end"] * 3


def test_fetching_overlaps_measuring(project):
    for n in range(2):
        project.pin(f"a/r{n}", {"a.py": str(n)})
    both = f"len(list(pathlib.Path({str(project.cache)!r}).glob('*@*'))) == 2"
    project.cache.mkdir(exist_ok=True)
    tool(
        project, f"for _ in range(600):\n  if {both}: sys.exit(0)\n  time.sleep(0.05)\nsys.exit(9)"
    )
    assert run("measure", "--jobs", "1", "--json", expect=0).json["failures"] == []


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_tool_and_writes_nothing(project, sent):
    project.pin("a/b", {"a.py": ""})
    tool(project, "(here / f'{os.getpid()}.pid').touch(); time.sleep(600)")
    process = subprocess.Popen(
        [*COMMAND, "measure"],
        stderr=subprocess.PIPE,
        # A shell starts its background jobs with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    (started,) = wait_for(lambda: list(project.root.glob("*.pid")))
    process.send_signal(sent)
    said = process.communicate(timeout=60)[1].decode()
    assert (process.returncode, said) == (130, "Interrupted. Nothing is half-written.\n")
    assert not alive(int(started.stem))
    assert not (project.root / "observations.json").exists()


def test_two_jobs_for_one_pin_each_have_their_own_result(project):
    project.pin("a/b", {"a.py": "x = 1\n"})
    opened = open_run({})
    jobs = [*opened.jobs(opened.scope(()), one="graph"), *opened.jobs(opened.scope(()), two="risk")]
    results, _ = opened.each("Naming", lambda _, job: job.sides[0].name, jobs)
    assert list(results.values()) == ["one", "two"]

"""A real Dask cluster on loopback, started as a user would start it."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client

import corpora
from corpora.runner import cluster as cluster_module
from corpora.runner.cluster import run_on_cluster
from tests.support.waiting import wait_for
from tests.support.workspaces import run

DASK = (sys.executable, "-m", "dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# The first run anywhere tells which worker it is on, and waits to be killed with it.
STALLS_ONCE = """
import os, pathlib, sys, time
try:
    os.mkdir(sys.argv[1] + "/stalled")
except FileExistsError:
    print("a.py:1: X1 found")
else:
    pathlib.Path(sys.argv[1], "stalled", f"{os.getppid()}-{os.getpid()}").touch()
    time.sleep(600)
"""


class Cluster:
    def __init__(self, folder, **variables):
        self.folder, self.processes = folder, []
        self.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json", **variables)
        written = folder / "scheduler.json"
        wait_for(lambda: written.exists() and written.read_text().endswith("}"))
        self.address = json.loads(written.read_text())["address"]

    def start(self, *arguments, **variables):
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                [*DASK, *arguments, *LOOPBACK],
                cwd=self.folder,
                env=os.environ | variables,
                stderr=log,
            )
        self.processes.append(process)

    def add_workers(self, *names):
        for name in names:
            cache = str(self.folder / name)
            self.start(
                "worker", self.address, "--nthreads=1", "--no-nanny", CORPORA_CACHE_DIR=cache
            )
        with Client(self.address) as client:
            client.wait_for_workers(len(self.processes) - 1, timeout=90)


@pytest.fixture
def cluster(tmp_path, request):
    started = Cluster(tmp_path, **getattr(request, "param", {}))
    yield started
    for process in started.processes:
        process.kill()
        process.wait()


def test_a_cluster_writes_the_local_bytes_refuses_unfit_workers_and_outlives_one(
    project, cluster, monkeypatch
):
    def written(*arguments):
        run("measure", "--force", "--out", "out.json", *arguments, expect=0)
        return (project.root / "out.json").read_bytes()

    for n in range(4):
        project.pin(f"a/r{n}", {"a.py": "f()\n" * n})
    remotely = ("--executor", cluster.address)
    with monkeypatch.context() as patch:
        patch.setattr(cluster_module, "IDLE_SECONDS", 0.1)
        assert "had no worker" in run("measure", *remotely, expect=3).err

    cluster.add_workers("one", "two")
    on_cluster = written(*remotely)
    assert not list(project.cache.glob("*@*"))
    assert len({entry.name for entry in cluster.folder.glob("*/*@*")}) == 4
    assert on_cluster == written()

    with monkeypatch.context() as patch:
        patch.setattr(corpora, "__version__", "99.0")
        assert "2 workers refused" in run("measure", *remotely, expect=3).err
    configuration = (
        "measurer = 't'\n[measurers.t]\nformat = 'text'\nsandbox.write = ['.']\ncommand = {}"
    )
    project.configure(configuration.format(["no-such-tool"]))
    assert "lacks the measured tool" in run("measure", *remotely, expect=3).err

    project.write("tool.py", STALLS_ONCE)
    project.configure(configuration.format([sys.executable, "{root}/tool.py", "{root}"]))
    with ThreadPoolExecutor(1) as threads:
        killed = threads.submit(kill_the_stalled_worker, project.root)
        after_a_loss = written(*remotely)
    assert killed.result() in [process.pid for process in cluster.processes[1:]]
    assert after_a_loss == written()


def kill_the_stalled_worker(root):
    (mark,) = wait_for(lambda: list(root.glob("stalled/*")))
    worker, tool = map(int, mark.name.split("-"))
    for pid in (worker, tool):
        os.kill(pid, signal.SIGKILL)
    return worker


@pytest.mark.parametrize(
    "cluster", [{"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}], indirect=True
)
def test_a_job_that_kills_its_workers_fails_alone_and_a_lost_scheduler_ends_the_run(
    cluster, monkeypatch
):
    def outcomes(*jobs):
        return run_on_cluster(lambda job: eval(job), jobs, cluster.address, lambda: None)

    # With no failure allowed, Dask blames every job on the first worker that dies.
    cluster.add_workers("one", "two", "three")
    deadly, slow = "__import__('os')._exit(1)", "__import__('time').sleep(0.3) or {}".format
    ended = dict(outcomes(f"{slow(0)} or {deadly}", *map(slow, range(1, 6))))
    failure, *results = (ended[job] for job in sorted(ended))
    assert "every worker that ran it died" in str(failure)
    assert results == [1, 2, 3, 4, 5]

    monkeypatch.setattr(cluster_module, "IDLE_SECONDS", 2)
    running = outcomes("1", "__import__('time').sleep(600)")
    assert next(running) == ("1", 1)
    cluster.processes[0].kill()
    assert [type(outcome) for _, outcome in running] == [corpora.WorkerError]


def test_a_scheduler_that_is_not_there_is_said_so(project, monkeypatch, tmp_path):
    project.pin("a/b", {})
    assert "tcp://HOST:PORT" in run("measure", "--executor", "dask", expect=2).err
    gone = Cluster(tmp_path)
    gone.processes[0].kill()
    gone.processes[0].wait()
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    assert "no Dask scheduler" in run("measure", "--executor", gone.address, expect=3).err

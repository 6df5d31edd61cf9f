"""Which corpus starts first, and how shards are weighed."""

from corpora.runner.durations import Durations
from corpora.runner.run import open_run

SETTINGS = """
measurer = "t"
[measurers.t]
command = ["sh", "-c", "cat a.py; sleep $(cat seconds)"]
format = "text"
"""


def started(project):
    run = open_run({"root": project.root})
    jobs = run._ordered(
        run.jobs(run.scope(()), tool="t"), Durations(run.cache, run.workspace.manifest_path)
    )
    return [job.pin.repo for job in jobs]


def test_the_corpus_that_took_longest_starts_first_and_shards_do_not_depend_on_that(project):
    for name, seconds, findings in (("many", 0, 500), ("slow", 1, 1), ("some", 0, 300)):
        project.pin(f"a/{name}", {"a.py": "a.py:1: K m\n" * findings, "seconds": str(seconds)})
    project.configure(SETTINGS)
    project.run("measure", expect=0)
    assert started(project)[0] == "a/slow"
    shard = ("measure", "--check", "--shard", "1/2", "--json")
    assert [each["repo"] for each in project.run(*shard, expect=0).json["corpora"]] == ["a/many"]
    (remembered,) = project.cache.rglob("*.durations")
    remembered.write_text("damaged")
    assert started(project) == ["a/many", "a/some", "a/slow"]

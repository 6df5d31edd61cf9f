"""Run the steps of action.yml as GitHub's runner would, with local folders for its services."""

import fnmatch
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.repos import REPOSITORY
from tests.support.tools import executable

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text(encoding="utf-8"))
_EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.S)
_NAME = re.compile(r"\b(?:inputs|steps|github|runner)(?:\.[\w-]+)+")


class Runner:
    """One repository's caches and artifacts, which its runs share."""

    def __init__(self, folder, checkout):
        self.folder, self.checkout = folder, checkout
        self.caches, self.artifacts, self.programs = {}, folder / "artifacts", folder / "programs"
        # An install would need the network, so this Python's environment has the corpora at hand.
        corpora = Path(sys.executable).with_name("corpora")
        made = f'mkdir -p "$3/bin"; ln -sf "{corpora}" "$3/bin"; ln -sf /bin/true "$3/bin/pip"'
        self.python = executable(folder / "python", made)

    def run(self, github=(), **inputs):
        """Run the action in a new job, and return whether it passed."""
        temp = self.folder / "temp"
        shutil.rmtree(temp, ignore_errors=True)
        temp.mkdir()
        self.context = {
            f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()
        }
        self.context |= {f"inputs.{name.replace('_', '-')}": each for name, each in inputs.items()}
        self.context |= {"runner.temp": str(temp), "github.event_name": "pull_request"}
        self.context |= {f"github.{name}": value for name, value in dict(github).items()}
        self.log, self.passed, self.path = "", True, [str(self.programs), os.defpath]
        for step in ACTION["runs"]["steps"]:
            condition = step.get("if", "True").removeprefix("${{").removesuffix("}}")
            if (self.passed or "cancelled()" in condition) and self.value(condition):
                self.run_step(step)
        summary = temp / "summary"
        self.summary = summary.read_text(encoding="utf-8") if summary.exists() else ""
        return self.passed

    def value(self, expression):
        code = _NAME.sub(lambda name: repr(self.context.get(name[0], "")), expression)
        return eval(f"({code.replace('!cancelled()', 'True').replace('&&', ' and ')})", {})

    def filled(self, text):
        return _EXPRESSION.sub(lambda found: self.value(found[1]), str(text))

    def run_step(self, step):
        if "uses" in step:
            given = {name: self.filled(each) for name, each in step["with"].items()}
            passed, outputs = True, self.use(step["uses"].partition("@")[0], given) or {}
        else:
            passed, outputs = self.shell(step)
        self.passed &= passed
        self.context[f"steps.{step.get('id')}.outcome"] = "success" if passed else "failure"
        self.context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}

    def shell(self, step):
        temp = Path(self.context["runner.temp"])
        for name in ("output", "path"):
            (temp / name).write_bytes(b"")
        env = os.environ | {name: self.filled(each) for name, each in step.get("env", {}).items()}
        env |= {
            "PATH": os.pathsep.join([*self.path, os.environ["PATH"]]),
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(REPOSITORY),
            "GITHUB_WORKSPACE": str(self.checkout),
            "GITHUB_REPOSITORY": "acme/tool",
            "GITHUB_SHA": self.context.get("github.sha", "0" * 40),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_PATH": str(temp / "path"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "RUNNER_TEMP": str(temp),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
        }
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.checkout / self.filled(step.get("working-directory", ".")),
            env=env,
            capture_output=True,
            text=True,
        )
        self.log += done.stdout + done.stderr
        self.path[:0] = (temp / "path").read_text().split()
        lines = (temp / "output").read_text().splitlines()
        return done.returncode == 0, dict(line.split("=", 1) for line in lines)

    def use(self, action, given):
        match action:
            case "actions/setup-python":
                return {"python-path": str(self.python)}
            case "actions/cache/restore":
                return {"cache-hit": str(given["key"] in self.caches).lower()}
            case "actions/cache/save":
                assert given["key"] not in self.caches
                self.caches[given["key"]] = os.listdir(given["path"])
            case "actions/upload-artifact":
                shutil.rmtree(self.artifacts / given["name"], ignore_errors=True)
                shutil.copytree(given["path"], self.artifacts / given["name"])
            case "actions/download-artifact":
                for name in fnmatch.filter(os.listdir(self.artifacts), given["pattern"]):
                    shutil.copytree(self.artifacts / name, given["path"], dirs_exist_ok=True)
            case _:
                raise AssertionError(f"{action} is not known here")
        return None

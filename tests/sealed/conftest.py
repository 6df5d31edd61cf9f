import pytest

from corpora.system import confinement
from tests.support.revisions import ToolProject
from tests.support.scanner import Scanner
from tests.support.tools import Rig, shell


@pytest.fixture
def landlock():
    """Call it with the oldest version of Landlock that the test needs."""

    def needs(version):
        if confinement.landlock_version() < version:
            pytest.skip(f"this kernel lacks version {version} of Landlock")

    needs(3)
    return needs


@pytest.fixture
def home(isolated):
    return isolated / "home"


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)


@pytest.fixture
def said(rig):
    """The sorted lines that a script or a command prints. The sandbox is the default one."""

    def said(script, *arguments, **keys):
        command = shell(script, *arguments) if isinstance(script, str) else script
        keys = {"sandbox": {}, "format": "text", "pattern": "(?P<message>.+)", **keys}
        return sorted(each.message for each in rig.run(command=command, **keys).findings)

    return said


@pytest.fixture
def scan(project):
    return Scanner(project)


@pytest.fixture
def tool(project):
    return ToolProject(project)

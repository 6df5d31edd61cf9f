"""A fault that only throws is told from one that an assertion caught, with real test runners."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from corpora.audit.faults.failures import thrown
from corpora.measurers.risk.layout import is_test
from corpora.model.trees import Tree, TreeFile
from tests.audit.test_faults import catalogue

HALF = "import json\n\ndef half(n):\n    return [n // 2]\n"
PYTHON_FAULTS = {
    "wrong": "return [n // 3]",
    "throws": "return [n // 0]",
    "throws-in-a-library": "return json.loads('')",
    "throws-while-handling": "try: assert not n\n    except AssertionError: raise KeyError(n)",
    "the-test-throws": "return []",
    "asserts": "assert not n",
}
PYTHON_TEST = """\
import unittest
from shop import half

class TestHalf(unittest.TestCase):
    def test_half(self):
        self.assertEqual(half(8)[0], 4)
"""


def throwers(project, file, anchor, faults, **suite):
    """Run the audit, in which every fault must be killed. Return what each one threw, if it did."""
    entries = [
        {"id": name, "file": file, "anchor": anchor, "replacement": text}
        for name, text in faults.items()
    ]
    catalogue(project, *entries, **suite)
    results = project.run("audit", "faults", "--json", expect=0).json["results"]
    assert [each["outcome"] for each in results] == ["killed"] * len(faults)
    return {each["name"]: each["thrown"] for each in results if each["thrown"]}


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_python(project, runner):
    project.write("shop.py", HALF)
    project.write("test_shop.py", PYTHON_TEST)
    suite = {
        "command": [sys.executable, "-m", runner],
        "env": {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    }
    found = throwers(project, "shop.py", "return [n // 2]", PYTHON_FAULTS, **suite)
    assert list(found) == [name for name in PYTHON_FAULTS if name.startswith("throws")]
    assert found["throws-while-handling"] == "KeyError: 8 (shop.py:5)"


@pytest.mark.skipif(not shutil.which("node"), reason="there is no node")
@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_node(project, reporter):
    project.write("shop.mjs", "export const half = (n) => [n / 2];\n")
    project.write(
        "shop.test.mjs",
        "import test from 'node:test'; import assert from 'node:assert';\n"
        "import {half} from './shop.mjs';\n"
        "test('half', () => assert.equal(half(8).at(0), 4));\n",
    )
    faults = {"wrong": "[n / 3]", "throws": "[n].map(() => n.a.b)", "the-test-throws": "null"}
    command = ["node", "--test", f"--test-reporter={reporter}"]
    found = throwers(project, "shop.mjs", "[n / 2]", faults, command=command)
    assert list(found) == ["throws"]
    assert found["throws"].startswith("TypeError")


# Read before a test gets a home of its own.
RUSTUP = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}


@pytest.mark.skipif(not shutil.which("cargo"), reason="there is no cargo")
def test_cargo(project):
    project.write("Cargo.toml", '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n')
    project.write(
        "src/lib.rs",
        "pub fn half(n: u32) -> Option<u32> { Some(n / 2) }\n#[cfg(test)]\nmod tests {\n"
        '    #[test]\n    fn half() { assert!(super::half(8).unwrap() == 4, "not half"); }\n}\n',
    )
    faults = {"wrong": "Some(n / 3)", "throws": "Some(n / (n - 8))", "the-test-throws": "None"}
    command = ["cargo", "test", "--offline", "--lib"]
    found = throwers(project, "src/lib.rs", "Some(n / 2)", faults, command=command, env=RUSTUP)
    assert found == {"throws": "attempt to divide by zero (src/lib.rs:1)"}


def test_a_throw_is_reported_apart_and_faults_are_tallied_by_class(project):
    project.write("shop.py", HALF)
    project.write("checks.py", "from shop import half\nassert half(8)[0] == 4\n")
    fault = {"file": "shop.py", "anchor": "[n // 2]"}
    catalogue(
        project,
        fault | {"id": "third", "class": "number", "replacement": "[n // 3]"},
        fault | {"id": "zero", "class": "number", "replacement": "[n // 0]"},
        fault | {"id": "nothing", "class": "control", "replacement": "[]"},
    )
    shown = " ".join(project.run("audit", "faults", expect=0).out.split())
    assert "control 1 1 killed number 2 1 killed, 1 killed by a throw" in shown
    assert "zero: ZeroDivisionError" in shown
    assert "Passed: 3 faults (2 killed, 1 killed by a throw)" in shown
    assert project.run("audit", "faults", "--json", expect=0).json["classes"] == {
        "control": {"killed": 1, "thrown": 0},
        "number": {"killed": 2, "thrown": 1},
    }


JAVA_THROW = """\
[ERROR] shop.ShopTest.eight -- Time elapsed: 0.02 s <<< ERROR!
java.lang.NumberFormatException: For input string: "x"
\tat java.base/java.lang.Integer.parseInt(Integer.java:668)
\tat shop.Shop.half(Shop.java:4)
\tat shop.ShopTest.eight(ShopTest.java:7)

"""
JAVA_ASSERTION = """\
[ERROR] shop.ShopTest.two -- Time elapsed: 0.01 s <<< FAILURE!
org.opentest4j.AssertionFailedError: expected: <1> but was: <0>
\tat org.junit.jupiter.api.Assertions.assertEquals(Assertions.java:531)
\tat shop.ShopTest.two(ShopTest.java:8)

"""
JAVA_FOUND = (
    'java.lang.NumberFormatException: For input string: "x" (src/main/java/shop/Shop.java:4)'
)


GO_PANIC = """\
--- FAIL: TestEight (0.00s)
panic: runtime error: integer divide by zero [recovered, repanicked]

goroutine 6 [running]:
testing.tRunner.func1.2({0x5582a0, 0x6d2b60})
\t/usr/lib/go/src/testing/testing.go:1974 +0x232
example.invalid/shop.Half(...)
\tROOT/shop.go:2
example.invalid/shop.TestEight(0xc000003a40?)
\tROOT/shop_test.go:3 +0xa
FAIL\texample.invalid/shop\t0.004s
"""
GO_ERROR = "--- FAIL: TestTwo (0.00s)\n    shop_test.go:4: got 0\n"
RECORDED = {
    "junit-throw": (JAVA_THROW, "", JAVA_FOUND),
    "junit-assertion": (JAVA_ASSERTION, "", None),
    "junit-both": (JAVA_THROW + JAVA_ASSERTION, "", None),
    "logged-anyway": (JAVA_THROW, JAVA_THROW, None),
    "go-panic": (GO_PANIC, "", "panic: runtime error: integer divide by zero (shop.go:2)"),
    "go-both": (GO_ERROR + GO_PANIC, "", None),
    "go-panic-in-the-test": (GO_PANIC.replace("shop.go", "shop_test.go"), "", None),
    "no-stack": ("1 test failed", "", None),
}


@pytest.mark.parametrize("case", RECORDED)
def test_runners_that_take_long_to_build(tmp_path, case):
    output, unchanged, found = RECORDED[case]
    java = ("src/main/java/shop/Shop.java", "src/test/java/shop/ShopTest.java")
    tree = Tree(tmp_path, tuple(map(TreeFile, ("shop.go", "shop_test.go", *java))))
    assert thrown(output.replace("ROOT", str(tmp_path)), unchanged, tree, is_test([])) == found

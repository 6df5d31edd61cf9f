"""The reducer, with small tests in Python standing in for tools."""

import ast
import re
import subprocess
from collections import UserDict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.model.progress import Progress
from corpora.search.narrowing import remove_unneeded, shared
from corpora.search.reduce.engine import reduce
from corpora.search.reduce.source import Position

PYTHON = b'''\
"""A module."""

import os
import sys
from collections import OrderedDict, deque


class Store:
    """Keeps things."""

    limit = 10

    def first(self, name, default=None):
        print(danger(name))
        return default

    async def second(self, items: list[int]) -> int:
        total = 0  # so far
        for item in items:
            try:
                if item > self.limit:
                    total += await self.weigh(danger(deque(item), strict=True), 3)
                    continue
                elif item:
                    break
            finally:
                sys.stdout.flush()
        return total
'''


def position_of(path, data, text, occurrence=0):
    offset = [match.start() for match in re.finditer(re.escape(text), data)][occurrence]
    line = data[:offset].rpartition(b"\n")[2].decode("utf-8-sig", "replace")
    return Position(path, data.count(b"\n", 0, offset) + 1, len(line) + 1)


def shrink(path, data, at, *needed, occurrence=0, **options):
    """Reduce while `at` stands at the followed position and the patterns match. Also the runs."""
    seen = []

    def is_interesting(case):
        text = case.files[path]
        seen.append(text)
        places = (position_of(path, text, at, n) for n in range(text.count(at))) if at else ()
        is_there = not at or any(case.position.covers(*place[:3]) for place in places)
        return is_there and all(re.search(pattern, text) for pattern in needed)

    target = position_of(path, data, at, occurrence) if at else None
    result = reduce({path: data}, is_interesting, target, **options)
    assert result.candidates == len(seen) == len(set(seen))
    assert data not in seen
    return result, result.case.files[path], seen


def test_it_keeps_the_finding_and_the_import_that_it_needs_in_few_runs():
    result, text, _ = shrink(
        "a.py",
        PYTHON,
        b"danger",
        rb"danger\(deque",
        rb"import.*deque",
        occurrence=1,
    )
    assert text == b"from collections import deque\ndanger(deque)\n"
    assert result.case.position == Position("a.py", 2, 1, 7)
    assert (result.ending, result.without_grammar) == ("finished", ())
    assert result.candidates <= 30


@pytest.mark.parametrize(("occurrence", "left"), [(0, b"danger(name)\n"), (1, b"danger(deque)\n")])
def test_it_ends_on_the_same_finding_and_not_another_of_its_kind(occurrence, left):
    assert (
        shrink("a.py", PYTHON, b"danger", rb"danger\((name|deque)", occurrence=occurrence)[1]
        == left
    )


def test_a_nested_finding_of_the_same_kind_does_not_take_the_place_of_the_outer_one():
    assert shrink("a.py", b"v: Old[int, Older[str]] = 1\n", b"Old", rb"\[")[1] == b"v: Old[int]\n"


@pytest.mark.parametrize(
    ("word", "left"),
    [
        (b"return total", b"def second():\n    return total\n"),
        (b"await", b"async def second():\n    await x\n"),
        (b"continue", b"for item in items:\n    continue\n"),
    ],
)
def test_python_that_compiled_still_compiles_in_every_candidate(word, left):
    _, text, seen = shrink("a.py", PYTHON, word)
    assert text == left
    for candidate in seen:
        compile(candidate, "a.py", "exec")


def test_python_that_only_parsed_still_parses():
    _, text, seen = shrink("a.py", PYTHON + b"return 1\n", b"", rb"limit = ")
    assert text == b"limit = 10\n"
    assert all(map(ast.parse, seen))


def test_a_crash_with_no_place_loses_even_the_function_that_nonlocal_needed():
    data = PYTHON + b"def outer():\n    a = 1\n    class Inner(Base):\n        nonlocal a\n"
    result, text, _ = shrink("a.py", data, b"", rb"class.*\n +(nonlocal|global)")
    assert text == b"class Inner:\n    global a\n"
    assert result.case.position is None


def test_a_line_with_no_column_is_followed_with_its_comment():
    def is_interesting(case):
        return b"0  # so far" in case.files["a.py"].split(b"\n")[case.position.line - 1]

    case = reduce({"a.py": PYTHON}, is_interesting, Position("a.py", 18)).case
    assert (case.files["a.py"], case.position) == (b"total = 0  # so far\n", Position("a.py", 1))


def test_a_blank_line_can_be_the_target():
    def is_interesting(case):
        lines = case.files["a.py"].split(b"\n")
        return lines[case.position.line - 1] == b"  " and b"limit" in lines[case.position.line - 2]

    data = PYTHON.replace(b"10\n\n", b"10\n  \n")
    case = reduce({"a.py": data}, is_interesting, Position("a.py", 12, 1)).case
    assert case.files["a.py"] == b"limit = 10\n  \n"


SAMPLES = {
    "a.js": (
        "import a from 'a';\nexport async function f(b, c) {\n  const d = {e: 1};\n"
        "  if (b) {\n    return await danger(d, c);\n  }\n}\n",
        "danger()\n",
    ),
    "a.tsx": (
        "type P = {a: string};\nconst C = (p: P) => <div id={danger(p.a)}>text</div>;\n",
        "danger();\n",
    ),
    "a.go": (
        'package p\n\nimport "fmt"\n\nfunc f(a int) error {\n\tfor a > 0 {\n'
        "\t\tfmt.Println(danger(a, 2))\n\t}\n\treturn nil\n}\n",
        "package p\nfunc f() {\n\tdanger()\n}\n",
    ),
    "A.java": (
        "package p;\n\nimport a.B;\n\npublic class A extends B {\n  int n;\n\n"
        "  int f(int a) {\n    return 1 + danger(a);\n  }\n}\n",
        "class A {\n  {\n    danger();\n  }\n}\n",
    ),
    "A.cs": (
        "using System;\n\nclass A\n{\n#if NET\n    int F(int a)\n    {\n"
        "        return 1 + danger(a);\n    }\n#endif\n}\n",
        "danger();\n",
    ),
    "a.zig": (
        "use a::b;\n\n/* A function\n   of one argument. */\nfn f<'a>(s: &'a str) {\n"
        '    let t = "}";\n    if s == t {\n        danger(s, [1, 2]);\n    }\n}\n',
        "danger();\n",
    ),
    "a.yaml": (
        "jobs:\n  one:\n    run: a\n  two:\n    run: danger(1)\n    env: [a, b]\n",
        "run: danger()\n",
    ),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_each_language_ends_small_and_says_whether_it_had_a_grammar(path):
    result, text, _ = shrink(path, SAMPLES[path][0].encode(), b"danger(")
    assert text.decode() == SAMPLES[path][1]
    assert result.without_grammar == ((path,) if path in ("a.zig", "a.yaml") else ())


def test_every_shell_candidate_is_accepted_by_bash():
    data = b'f() {\n  if [ -n "$1" ]; then\n    a\n  else\n    for b in c d; do\n      e $b\n'
    _, text, seen = shrink("a.sh", data + b"    done\n  fi\n}\nf\n", b"for", b"else")
    assert text == b"if x; then\n  :\nelse\n  for b; do\n    :\n  done\nfi\n"
    for candidate in seen:
        subprocess.run(["bash", "-n"], input=candidate, check=True)


def test_a_directive_goes_only_with_its_partner():
    _, text, seen = shrink("A.cs", SAMPLES["A.cs"][0].encode(), b"danger(", b"class", b"int F")
    assert text == b"class A\n{\n    int F()\n    {\n        danger();\n    }\n}\n"
    assert all(each.count(b"#if") == each.count(b"#endif") for each in seen)


def test_lines_and_brackets_keep_brackets_balanced_and_nesting_that_is_needed():
    _, text, seen = shrink("a.zig", SAMPLES["a.zig"][0].encode(), b"danger", rb"fn f", rb"\[.*2")
    assert text == b"fn f<'a>() {\n    danger([2]);\n}\n"
    assert all(each.count(b"(") == each.count(b")") for each in seen)


def test_a_file_that_its_grammar_cannot_parse_is_cut_by_lines_too():
    result, text, _ = shrink("a.py", PYTHON.replace(b"for item", b"for ) $ item"), b"", rb"\$")
    assert len(text.splitlines()) == 1
    assert result.without_grammar == ("a.py",)


@pytest.mark.parametrize("path", ["a.py", "a.txt"])
@pytest.mark.parametrize(
    ("data", "needed", "left"),
    [
        (b"a = 1\r\nif a:\r\n    danger(a)\r\n", [], b"danger()\r\n"),
        (b"\xef\xbb\xbfdanger(1)\nb = 2\n", [], b"danger()\n"),
        (b"\xef\xbb\xbfa = 1\ndanger(1)\n", [b"^\xef"], b"\xef\xbb\xbfdanger()\n"),
        (b"a = 1\ndanger('\xe9')  # \xff\n", [b"\xe9"], b"danger('\xe9')\n"),
        (b"a = 1\ndanger(1)", [], b"danger()\n"),
        (b"a = 1\ndanger(1)", [rb"\)\Z"], b"danger()"),
    ],
)
def test_line_ends_marks_and_stray_bytes_do_no_harm(path, data, needed, left):
    assert shrink(path, data, b"danger(", *needed)[1] == left


@pytest.mark.parametrize(
    "width",
    [
        len,
        lambda text: len(text.encode()),
        lambda text: len(text.encode("utf-16-le")) // 2,
        lambda text: len(text.expandtabs()),
    ],
)
def test_columns_are_counted_as_the_tool_counts_them(width):
    def place(text):
        before = text.decode().partition("danger")[0]
        return "a.py", before.count("\n") + 1, width(before.rpartition("\n")[2]) + 1

    data = "if a:\n\tcall_this('é😀', danger_of_a_long_name, 2)\n".encode()
    case = reduce(
        {"a.py": data},
        lambda case: (
            case.position.covers(*place(case.files["a.py"])) and b"'\xc3" in case.files["a.py"]
        ),
        Position(*place(data)),
    ).case
    assert case.files["a.py"].decode() == "call_this('é😀', danger_of_a_long_name)\n"


@pytest.mark.parametrize("data", [b"", b"\n", b"\0\1\2\xff" * 9, "a = 1\n".encode("utf-16")])
@pytest.mark.parametrize(
    "target", [Position("a.py"), Position("a.py", 1, 1), Position("a.py", 9, 9)]
)
def test_input_that_cannot_shrink_comes_back_whole(data, target):
    assert reduce({"a.py": data}, lambda case: False, target).case.files == {"a.py": data}


@pytest.mark.parametrize("path", ["a.js", "a.txt"])
@pytest.mark.parametrize("at", [b"", b"danger"])
def test_deep_nesting_needs_neither_recursion_nor_a_run_for_each_level(path, at):
    result, text, _ = shrink(path, b"[" * 1500 + b"danger" + b"]" * 1500 + b"\n", at, rb"\[danger")
    assert text == b"[danger]\n"
    assert result.candidates < 50


class Corpus(UserDict):
    """Two thousand modules, and a record of which were read."""

    def __init__(self, extra):
        super().__init__({f"pkg/m{n}.py": b"value = %d\n" % n for n in range(2000)} | extra)
        self.read = set()

    def __getitem__(self, path):
        self.read.add(path)
        return super().__getitem__(path)


def test_the_target_file_is_tried_alone_first_and_no_other_is_read():
    corpus, runs = Corpus({"a.py": PYTHON}), []
    reduce(corpus, lambda case: runs.append(list(case.files)) or True, Position("a.py", 3))
    assert (runs[0], corpus.read) == (["a.py"], {"a.py"})


def test_a_case_that_needs_other_files_finds_them_by_name_and_shrinks_them_all():
    corpus = Corpus(
        {
            "app/main.py": b"import os\nfrom pkg import m7, door\n" + PYTHON + b"door.helper(1)\n",
            "pkg/door.py": PYTHON + b"from .deep import helper\n",
            "pkg/deep.py": PYTHON + b"def helper(a, b):\n    return a + b\n",
        }
    )
    needs = {
        "app/main.py": rb"(?s)from pkg import[^\n]*door.*door.helper",
        "pkg/door.py": rb"from .deep import helper",
        "pkg/deep.py": rb"def helper",
    }
    result = reduce(
        corpus,
        lambda case: all(re.search(needs[path], case.files.get(path, b"")) for path in needs),
        position_of("app/main.py", corpus["app/main.py"], b"door.helper"),
    )
    assert result.case.files == {
        "app/main.py": b"from pkg import door\ndoor.helper\n",
        "pkg/door.py": b"from .deep import helper\n",
        "pkg/deep.py": b"def helper():\n    pass\n",
    }
    assert result.candidates <= 50
    assert len(corpus.read) < 10


def test_with_no_path_the_one_file_that_matters_is_found_by_halving():
    result = reduce(Corpus({}), lambda case: b"1234" in case.files.get("pkg/m1234.py", b""))
    assert result.case.files == {"pkg/m1234.py": b"1234\n"}
    assert result.candidates <= 20


def test_the_same_input_gives_the_same_candidates():
    runs = [shrink("a.py", PYTHON, b"", b"strict", b"flush", b"os")[2] for _ in range(2)]
    assert runs[0] == runs[1]


def test_the_budget_and_an_interrupt_both_give_the_best_so_far():
    spent, text, seen = shrink("a.py", PYTHON, b"", b"strict", budget=6)
    assert (spent.ending, spent.candidates) == ("budget", 6)
    assert text == [each for each in seen if b"strict" in each][-1]

    def is_interesting(case):
        if case.files["a.py"] not in seen:
            raise KeyboardInterrupt
        return b"strict" in case.files["a.py"]

    interrupted = reduce({"a.py": PYTHON}, is_interesting)
    assert (interrupted.ending, interrupted.case.files["a.py"]) == ("interrupted", text)


def test_progress_is_told_of_each_candidate_and_the_size_so_far():
    class Listener(Progress):
        def advance(self, name):
            heard.append(name)

    heard = []
    result, text, _ = shrink("a.py", PYTHON, b"danger(", progress=Listener())
    assert len(heard) == result.candidates
    assert heard[-1] == f"1 file, {len(text)} bytes"


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sets(st.integers(0, 199)))
def test_group_testing_finds_exactly_the_needed_items(needed):
    items = range(200)
    found = remove_unneeded(items, lambda _: shared(items, 1), needed.isdisjoint)
    assert sorted(found) == sorted(needed)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.sampled_from(list(re.finditer(rb"\w+", PYTHON))), st.randoms(use_true_random=False))
def test_whatever_the_tool_answers_candidates_compile_and_the_position_is_on_its_token(
    word, random
):
    def is_interesting(case):
        text, (_, line, column, end) = case.files["a.py"], case.position
        compile(text, "a.py", "exec")
        assert word[0] in text.split(b"\n")[line - 1][column - 1 : end - 1]
        assert text.endswith(b"\n")
        return random.random() < 0.4

    before = PYTHON[: word.start()].split(b"\n")
    target = Position("a.py", len(before), len(before[-1]) + 1)
    assert reduce({"a.py": PYTHON}, is_interesting, target).ending == "finished"

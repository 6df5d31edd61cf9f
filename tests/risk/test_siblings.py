"""A file's test is found by what the test imports and calls, in each language."""

import pytest

import corpora
from tests.support.repos import write_files

PYTHON_TEST = "\ndef test_it():\n    assert {}\n"
GO_TEST = '\nimport "testing"\nfunc TestIt(t *testing.T) {{ {} }}\n'
JS_TEST = "\ntest('it', () => {{ {} }});\n"
UNUSED = "def orphan():\n    return 1\n"

# In each project the files named `used` and `indirect` have that evidence, and no `other` has any.
PROJECTS = {
    "python": {
        "src/pkg/__init__.py": "from .used import Shop\nfrom .other import orphan\n",
        "src/pkg/used.py": "from . import indirect, other\ndef Shop():\n    indirect.f()\n",
        "src/pkg/indirect.py": "from pkg.far.other import g\ndef f():\n    g()\n",
        "src/pkg/far/other.py": "def g():\n    pass\n",
        "src/pkg/other.py": UNUSED,
        "tests/test_all.py": "import pkg" + PYTHON_TEST.format("pkg.Shop()"),
    },
    "python-import-alone": {
        "pkg/a/used.py": "X = 1\n",
        "pkg/b/used.py": "X = 1\n",
        "pkg/__init__.py": "",
        "pkg/other.py": UNUSED,
        "tests/test_all.py": "import other, pkg.a.used\nfrom pkg.b.used import X"
        + PYTHON_TEST.format("X"),
    },
    "python-wildcard-and-helper": {
        "pkg/__init__.py": "from .used import *\nfrom .other import *\nfrom . import *\n",
        "pkg/used.py": "class Shop:\n    pass\n",
        "pkg/indirect.py": "def f():\n    pass\n",
        "pkg/other.py": UNUSED,
        "tests/helper.py": "from pkg.indirect import f\ndef make():\n    f()\n",
        "tests/sample.py": "from pkg.other import orphan\norphan()\n",
        "tests/test_all.py": "from pkg import Shop\nimport helper" + PYTHON_TEST.format("Shop"),
    },
    "go": {
        "go.mod": "module example.invalid/go-shop/v2\n",
        "used.go": "package shop\nfunc New() T { return build() }\n",
        "indirect.go": "package shop\ntype T int\nfunc build() T { return 1 }\n",
        "methods/used.go": "package methods\nfunc (t *T) Sum() int { return 1 }\n",
        "methods/other.go": "package methods\ntype O int\nfunc (O) Close() {}\nfunc check() {}\n",
        "methods/all_test.go": "package methods"
        + GO_TEST.format("check := f; check(); x.Sum(); x.Close()"),
        "errors/other.go": "package errors\nfunc New() {}\n",
        "e2e/all_test.go": 'package e2e\nimport "example.invalid/go-shop/v2"\nimport "errors"'
        + GO_TEST.format("shop.New(); errors.New()"),
    },
    "java": {
        "src/main/java/a/Used.java": "package a;\nclass Used extends Indirect {}\n",
        "src/main/java/a/Indirect.java": "package a;\nclass Indirect {}\n",
        "src/main/java/b/Used.java": "package b;\nclass Shop {}\n",
        "src/main/java/c/Used.java": "package c;\nclass Kit {}\n",
        "src/main/java/d/Other.java": "package d;\nclass Used {}\n",
        "src/test/java/a/AllTest.java": "package a;\nimport b.*;\nimport static c.Kit.make;\n"
        "class AllTest { @Test void it() { new Used(); Shop.open(); make(); } }\n",
    },
    "csharp": {
        "src/Shop/Used.cs": "namespace Shop;\nclass Used { void F() { new Indirect(); } }\n",
        "src/Shop/Indirect.cs": "namespace Shop;\nclass Indirect {}\n",
        "src/Shop/Kit/Used.cs": "namespace Shop.Kit;\n"
        "static class E { static int Twice(this int n) => n; }\n",
        "src/Shop/Far/Other.cs": "namespace Shop.Far;\nclass Used {}\n",
        "test/Shop.Tests/Usings.cs": "global using Shop.Kit;\n",
        "test/Shop.Tests/AllTests.cs": "namespace Shop.Tests;\n"
        "class AllTests { [Fact] void It() { new Used(); n.Twice(); } }\n",
    },
    "typescript": {
        "package.json": '{"name": "@acme/shop"}',
        "src/index.ts": "export {a as b} from './a/used.js';\nexport * from './other';\n"
        "export * from './b/used';\n",
        "src/a/used.tsx": "import View from '../indirect';\nexport const a = () => <View/>;\n",
        "src/b/used.ts": "export function c() {}\n",
        "src/c/used.ts": "export default 1;\n",
        "src/indirect.ts": "export default function () {}\n",
        "src/other.ts": "export const orphan = 1;\n",
        "test/all.test.ts": "import {b, c} from '@acme/shop';\nimport d from '@/c/used';\n"
        "import e from 'lodash/other';" + JS_TEST.format("b(); c()"),
    },
    "commonjs": {
        "src/used.js": "const f = require('./indirect'), g = require('./other');\nf();\n",
        "src/indirect/index.js": "module.exports = () => 1;\n",
        "src/other.js": "module.exports = () => 1;\n",
        "test/all.js": "const a = require('../dist/used');" + JS_TEST.format("a()"),
    },
    "shell": {
        "bin/used.sh": '. "$HERE/indirect.sh"\n',
        "lib/indirect.sh": "echo 1\n",
        "lib/other.sh": "echo 1\n",
        "tests/test_all.sh": 'source "$(dirname "$0")/../bin/used.sh"\n',
    },
}
PROJECTS |= {
    "c": {
        "include/shop/used.h": "int shop(void);\n",
        "src/used.c": "int shop(void) { return build(); }\n",
        "src/indirect.c": "int build(void) { return 1; }\n",
        "src/a/other.c": "static int helper(void) { return 1; }\n",
        "src/b/other.c": "static int helper(void) { return 2; }\n",
        "tests/test_all.c": '#include "shop/used.h"\nint main() { assert(shop() + helper()); }\n',
    },
    "cpp": {
        "used.h": "namespace shop {\nclass Shop { int Sum(); };\n}\n",
        "src/used.cc": "int Shop::Sum() { return 1; }\n",
        "src/other.cc": "int sort() { return 1; }\n",
        "all_test.cc": "TEST(A, B) { shop::Shop shop; shop.Sum(); std::sort(); }\n",
    },
    "php": {
        "src/Used.php": "<?php namespace A\\B; class Used { function f() { new Indirect(); } }",
        "src/Indirect.php": "<?php namespace A\\B; class Indirect {}",
        "src/Other.php": "<?php namespace C; class Used {}",
        "tests/AllTest.php": "<?php use A\\B\\Used; class T { function testA() { new Used(); } }",
    },
    "ruby": {
        "lib/shop/a/used.rb": "require 'shop/other'\n",
        "lib/shop/b/used.rb": "module Shop\n class Cart\n  def f = Till.new\n end\nend\n",
        "lib/shop/indirect.rb": "class Shop::Till\nend\n",
        "lib/shop/other.rb": "module Shop\n class Shelf\n end\nend\n",
        "spec/all_spec.rb": "require 'shop/a/used'\nit('sums') { Shop::Cart.new }\n",
    },
    "rust": {
        "Cargo.toml": '[package]\nname = "my-shop"\n',
        "src/lib.rs": "pub use crate::a::used::Shop;\npub use other::orphan;\n",
        "src/a/mod.rs": "pub mod used;\n",
        "src/a/used.rs": "pub struct Shop;\nfn f() { super::indirect::g(); }\n",
        "src/a/indirect.rs": "pub fn g() {}\n",
        "src/used.rs": "pub fn sum() {}\n",
        "src/other.rs": "pub fn orphan() {}\npub struct File;\n",
        "tests/all.rs": "use {my_shop::Shop, std::fs::File};\n"
        "#[test]\nfn t() { Shop::new(); File::open(); assert!(my_shop::used::sum()); }\n",
    },
}


def scored(folder, files, **options):
    write_files(folder, files | {".git/HEAD": ""})
    return {file.path: file for file in corpora.risk(folder, **options).files}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_file_has_the_test_that_reaches_it_and_no_other(tmp_path, name):
    files = scored(tmp_path, PROJECTS[name])
    expected = {
        path: evidence
        for path in PROJECTS[name]
        for word, evidence in (("used", "use"), ("indirect", "indirect"), ("other", None))
        if word in path.lower()
    }
    assert {path: files[path].sibling_evidence for path in expected} == expected
    for path, evidence in expected.items():
        assert (files[path].verification.band == "very-high") is (evidence is None)
        assert evidence is None or "all" in files[path].sibling.lower()


@pytest.mark.parametrize(
    ("source", "test", "text"),
    [
        ("x.py", "test_x.py", ""),
        ("x.py", "test_x.py", '"""To do."""\nimport x, pytest\n'),
        ("x.go", "x_test.go", "package p\n"),
        ("x.rb", "x_spec.rb", "require 'x'\n"),
        ("X.java", "XTest.java", "class XTest {}\n"),
        ("x.js", "x.test.js", "import x from './x';\n// test('x')\n"),
    ],
)
def test_an_empty_test_file_is_no_sibling(tmp_path, source, test, text):
    assert scored(tmp_path, {source: "v = 1;\n", test: text})[source].sibling is None


def test_a_test_in_an_unknown_framework_is_not_empty(tmp_path):
    assert scored(tmp_path, {"x.py": "v = 1\n", "test_x.py": "verify(1)\n"})["x.py"].sibling


def test_one_file_has_the_sibling_that_it_has_in_the_whole_project(tmp_path):
    path = "src/pkg/indirect.py"
    assert scored(tmp_path, PROJECTS["python"], explain=path)[path].sibling == "tests/test_all.py"


@pytest.mark.parametrize("text", ["", "[]", '{"name": {}}', "[" * 100_000, "\0"], ids=range(5))
def test_a_package_file_that_cannot_be_read_names_no_package(tmp_path, text):
    files = scored(
        tmp_path,
        PROJECTS["typescript"] | {"package.json": text, "go.mod": text, "Cargo.toml": text},
    )
    assert not files["src/b/used.ts"].sibling
    assert files["src/c/used.ts"].sibling

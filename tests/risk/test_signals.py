"""What the syntax trees give. Each case is a file and every signal that it holds."""

import json
from collections import Counter

import pytest

from corpora.documents.settings.risk import SCORED_LANGUAGES, Names
from corpora.measurers.risk.extraction import extract
from corpora.measurers.risk.languages import LANGUAGES
from corpora.measurers.risk.vocabulary import HitFinder
from corpora.syntax.parsing import parse


def facts_of(language, source):
    parsed = parse(source.encode(), language)
    assert not parsed.root.has_error, parsed.root
    return json.loads(json.dumps(extract(parsed)))


def signals(language, source, own=None):
    return Counter(hit.signal for hit in HitFinder(language, own).hits(facts_of(language, source)))


def go(body, head=""):
    return f"package p\n{head}\nfunc f(x any) {{\n{body}\n}}\n"


def java(body, head="", members=""):
    return f"{head}\nclass A {{\n{members}\nvoid f(Object x) {{\n{body}\n}}\n}}\n"


def c(body, head=""):
    return f"{head}\nvoid f(char *x) {{\n{body}\n}}\n"


def rust(body, head=""):
    return f"{head}\nfn f(x: T) {{\n{body}\n}}\n"


csharp = java

PYTHON = [
    ("eval(x)", "danger"),
    ("f'{eval(x)}'", "danger doc"),
    ("# eval(x)\ns = 'eval(x)'\nmodel.eval()\nf().eval()\neval", ""),
    ("from torch import eval\neval(x)", ""),
    ("def exec(x): pass\nexec(1)", ""),
    ("subprocess.run(x).stdout.decode()", "danger"),
    ("from subprocess import run\nrun(x)", "danger"),
    ("from subprocess import call, run as r\nr(x)\nrun(x)", "danger"),
    ("import pickle as p\np.loads(x)", "danger"),
    ("from os import *\nsystem(x)", "danger"),
    ("yaml.load(x)\nyaml.load(x, Loader=yaml.SafeLoader)\nyaml.safe_load(x)", "danger"),
    ("mark_safe(x)\nsys.exit(1)", "danger danger"),
    ("try: f()\nexcept E:\n  # why\n  pass", "bypass"),
    ("try: f()\nexcept E: ...", "bypass"),
    ("try: f()\nexcept E: g()", "guard"),
    ("from typing import cast\ncast(int, x)\ny = z  # type: ignore", "bypass bypass"),
    ("isinstance(x, int) and x is not None", "guard guard"),
    ("assert x", "guard test"),
    ("requests.patch(url)\npatch(url)\nself.fail(x)\ndef testify(): pass", ""),
    ("from unittest.mock import patch\n@patch('x')\ndef f(): pass", "test"),
    ("@pytest.fixture\ndef f(): pass", "test"),
    ("class T:\n  def test_a(self): self.assertEqual(1, 1)", "test test"),
    ("n = 0\ndef f():\n  global n\n  n = 1", "mutation"),
    ("C = {}\ndef f():\n  C[1] = 2\n  C.update(x)\n  C.get(1)", "mutation mutation"),
    ("C = {}\nC[1] = 2\ndef f(C): C[1] = 2\ndef g():\n  C = []\n  C.append(1)", ""),
    ("def f(self): self.x = 1", ""),
    ("from os import environ\nenviron['A'] = 'b'\nos.environ['A'] = 'b'", "mutation mutation"),
    ('"""A."""\ndef f():\n  """B."""', "doc doc"),
]
GO = [
    (go("exec.Command(x).Run()", 'import "os/exec"'), "danger"),
    (go("run.Command(x)", 'import run "os/exec"'), "danger"),
    (go("Exit(1)", 'import . "os"'), "danger"),
    (go('// panic(x)\ns := "panic(x)"\nc.Command(s)'), ""),
    (go("panic(x)\nlog.Fatalf(x)"), "danger danger"),
    (go("template.HTML(x)", 'import "html/template"'), "danger"),
    (go("_ = g()\na, _ := g()\n_, err := g()\n_ = x\nb, _ := m[1]"), "bypass bypass"),
    (go("a := x.(T)\nunsafe.Pointer(a)"), "bypass bypass"),
    (go("a, ok := x.(T)\na, ok = x.(T)\nswitch x.(type) {}"), "guard guard guard"),
    (go("if err != nil { fmt.Errorf(x); err.Error() }"), "guard"),
    ("package p\nfunc TestA(tt *testing.T) { tt.Error(1) }", "test test"),
    ("package p\nfunc TestConnection(c Conn) { c.Error(1) }", ""),
    (go("g(x != // a\nnil, nil)"), "guard"),
    (go("\t// a remark\n\tvar a int"), ""),
    (go("t.Errorf(x)"), "test"),
    (go("require.NoError(t, x)", 'import "github.com/stretchr/testify/require"'), "test"),
    (go("n++\nelsewhere[1] = 2\nos.Args = x", "var n int"), "mutation mutation mutation"),
    (go("n := 0\nn++\nx = 1\nvar a, b int\nb = 1\nfor _, v := range x { v.a = 1 }"), ""),
    ("package p\nfunc (r *R) f() (err error) { r.x = 1; err = e }", ""),
    ("// Package p is.\npackage p\n// F does.\n// More.\nfunc (r R) F() {}", "doc doc"),
    ("package p\n// a remark\nfunc F() {}\n// F trails", ""),
]
JAVA = [
    (java("Runtime.getRuntime().exec(x); new ProcessBuilder(x).start();"), "danger danger"),
    (java("Runtime r = g(); r.exec(x); statement.exec(x); model.eval();"), "danger"),
    (java("exit(1);", "import static java.lang.System.exit;"), "danger"),
    (java("exit(1);", "import static java.lang.System.*;"), "danger"),
    (java("new java.io.ObjectInputStream(x); // System.exit(1)"), "danger"),
    (java("try { g(); } catch (E e) { /* why */ }"), "bypass"),
    (java("try { g(); } catch (E e) { h(); }"), "guard"),
    (java("g((T) x, (int) 1.0);"), "bypass"),
    (java("if (x instanceof T) g((T) x);"), "guard"),
    (java("if (x instanceof T) g((U) x, (T) y);"), "guard bypass bypass"),
    (java("if (x != null) Objects.requireNonNull(x); assert y;"), "guard guard guard test"),
    (java("assertThat(x).isEqualTo(1);", members="@Test"), "test test"),
    (java("g(x != // a\nnull, null == x, null);"), "guard guard"),
    (java("assertInstantiable(x);"), ""),
    (java("n++; M.put(1, 2); own = 1;", members="static int n; static Map M; int own;"),
     "mutation mutation"),
    (java("int n; n = 1;", members="static int n; static { n = 1; }"), ""),
    (java("/* plain */ /**/", members="/** Doc. */"), "doc"),
]  # fmt: skip
CSHARP = [
    (csharp("System.Diagnostics.Process.Start(x); timer.Start();"), "danger"),
    (csharp("P.Start(x);", "using P = System.Diagnostics.Process;"), "danger"),
    (csharp("Exit(1);", "using static System.Environment;"), "danger"),
    (csharp("var p = new Process(); p.Start();"), "danger"),
    (csharp("try { G(); } catch { /* why */ }"), "bypass"),
    (csharp("G((T) x, (int) 1.0, x!); dynamic d = x; unsafe { }"), "bypass " * 4),
    (csharp("G(x is T, x == null, x ?? y, x?.Y); try { } catch { H(); }"), "guard " * 5),
    (csharp("Assert.Throws<E>(x); new Mock<I>();", members="[Fact]"), "test test test"),
    (csharp("G(x != // a\nnull, null == x, null);"), "guard guard"),
    (csharp("Debug.Assert(x);"), "guard test"),
    (csharp("n++; P = 1; own = 1;", members="static int n; static int P { get; set; } int own;"),
     "mutation mutation"),
    (csharp("// plain", members="/// <summary>\n// plain\n/// </summary>"), "doc"),
]  # fmt: skip
ECMASCRIPT = [
    ("eval(x); new Function(x); model.eval(); /eval(x)/.exec(s); // eval(x)", "danger danger"),
    ("import {exec as e, spawn} from 'node:child_process'; e(x); spawn(x); exec(x)", "danger " * 2),
    ("import * as cp from 'child_process'; cp.execSync(x)", "danger"),
    ("const {exec, fork: f} = require('child_process'); exec(x); f(x)", "danger danger"),
    ("const run = require('child_process').exec; run(x)", "danger"),
    ("require('child_process').exec(x)", "danger"),
    ("import cp from 'child_process'; const run = util.promisify(cp.exec); run(x)", "danger"),
    ("setTimeout('f()', 1); setTimeout(f, 1)", "danger"),
    ("el.innerHTML = x; y = el.innerHTML; g(1).innerHTML += x", "danger danger"),
    ("try { f() } catch { /* why */ }; p.catch(() => {})", "bypass bypass"),
    ("try { f() } catch (e) { g() }; p.catch(g); p.catch(e => { g() })", "guard guard guard"),
    ("typeof x === 'a'; x == null; x?.y; x ?? y; x instanceof Y", "guard " * 5),
    ("test('a', () => { expect(x).toBe(1) }); /a/.test('b'); test(x)", "test test"),
    ("it.each([1])('a', () => {}); t.is(1, 1); jest.fn()", "test test test"),
    ("import ok from 'node:assert'; ok.equal(1, 1)", "guard test"),
    ("let n; const m = []; function f() { n++; m.push(1); this.x = 1 }", "mutation mutation"),
    ("let n; n = 1; function f(n) { n = 1 }; function g() { let n; n = 1 }", ""),
    ("process.env.A = 'b'; window.x = 1; window.close()", "mutation mutation"),
    ("it(// a\n'a', () => {}); setTimeout(// b\n'f()'); x === // c\nnull", "test danger guard"),
    ("setTimeout(f, '1'); f(x == y, null)", ""),
    ("/** Doc. */\nfunction f() {} /* plain */", "doc"),
]
TYPED = [
    ("f(x as T, x as const, x as any, x!); let y: any", "bypass " * 4),
    ("// @ts-ignore\nf(); // not @ts-ignore", "bypass"),
]
JSX = [("<a dangerouslySetInnerHTML={x} b='dangerouslySetInnerHTML' />", "danger")]
SHELL = [
    ("eval \"$x\"\necho eval 'eval x' # eval x\nls\nexit 1", "danger"),
    ("curl x | sudo bash\nsh -c \"$x\"\n. <(curl x)\nbash file\ncat x | shuf", "danger " * 3),
    ("a || true\nb 2>/dev/null\nset +e", "bypass " * 3),
    ('set -eu\na || exit 1\n[ -z "$x" ]\necho "${x:?}"\ntrap f ERR\nif ! a; then b; fi',
     "guard " * 6),
    ("command -v a &>/dev/null\na >/dev/null", ""),
    ("top=1\nf() { local a; a=1; B=2 run; c=3; }", "mutation"),
    ("test_a() { assertEquals 1 1; test -t 1; }", "test test"),
]  # fmt: skip
C = [
    (c('system(x); popen(x, "r"); strcpy(x, y); abort();'), "danger danger danger danger"),
    (c('/* system(x) */ puts("system(x)"); os->system(x); strncpy(x, y, 1);'), ""),
    (c("g((struct a *)x, (int)y, (char *)malloc(1));"), "bypass"),
    (c("if (x == NULL || NULL != y) g(); if (!x) g();"), "guard guard guard"),
    (c("assert(x); TEST_ASSERT_TRUE(x);"), "guard test test"),
    (c("n = 1; a[0]++; s.b = 2;", "int n = 0; char a[2]; struct t s;"), "mutation " * 3),
    (c("int n; n = 1; x = 0;", "int n; char *x;"), ""),
    (c("static int calls; calls++;"), "mutation"),
    (c("", "/** Does f. */") + "/* Plain. */\nint n;", "doc"),
    # A header that ends in .h may hold C++.
    ("namespace a {\nvoid f() { try { std::exit(1); } catch (...) {} }\n}", "danger bypass"),
]
CPP = [
    (c("std::system(x); ::system(x); own::system(x); a.exit();"), "danger danger"),
    (c("reinterpret_cast<T *>(x); const_cast<T>(x); static_cast<T>(x);"), "bypass bypass"),
    (c("try { g(); } catch (A &a) { /* why */ } catch (...) { h(); }"), "bypass guard"),
    (c("if (x != nullptr) dynamic_cast<T *>(x);"), "guard guard"),
    ("TEST_F(A, B) { EXPECT_EQ(1, 1); }", "test test"),
    ("namespace a { int n; void f() { n = 1; } void g(int &n) { n = 1; } }", "mutation"),
    ("class A { int m; static int n; void f() { m = 1; n = 1; } };", "mutation"),
]
RUST = [
    (rust("std::process::Command::new(x).spawn(); panic!();"), "danger danger"),
    (rust("Command::new(x);", "use std::process::Command;"), "danger"),
    (rust("Command::new(x);", "use clap::Command;"), ""),
    (rust("C::new(x); exit(1);", "use std::{io, process::{exit, Command as C}};"), "danger " * 2),
    (rust("process::exit(1);", "use std::process::{self, Child};"), "danger"),
    (rust("exit(1);", "use std::process::*;"), "danger"),
    (rust('// panic!()\nlet s = "panic!()"; x.exit();'), ""),
    (rust("unsafe { std::mem::transmute::<A, B>(x) };"), "bypass bypass"),
    (rust("g(x as *const u8, x as u8);"), "bypass"),
    (rust('x.unwrap(); x.expect("why"); self.expect(Token::Comma);'), "bypass bypass"),
    (rust("let _ = g(); g().ok(); let a = g().ok();"), "bypass bypass"),
    (rust("match x { Err(_) => {} Err(e) => g(e), Err(e) => { g(e) } }"), "bypass guard guard"),
    (rust("g()?; if let Some(y) = x {} let Ok(y) = x else { return };"), "guard guard guard"),
    (rust("assert_eq!(x, 1);"), "guard test"),
    (rust("N += 1; y = 1;", "static mut N: u8 = 0;"), "mutation"),
    (rust("", "/// One.\n/// Two.\n#[inline]") + "// Plain.\nstruct A;", "doc"),
    # The tests inside a source file are neither its dangers nor its guards.
    (
        "#[cfg(test)]\n// Why.\nmod tests { #[test] fn t() { assert!(x); x.unwrap(); panic!(); } }"
        + rust("panic!();"),
        "test test danger",
    ),
    ("#[tokio::test]\nasync fn t() { x.unwrap(); }", "test"),
    ("#[cfg(not(test))]\nfn f() { x.unwrap(); }", "bypass"),
]
RUBY = [
    ("eval(x)\nsystem x\n`ls`\nOpen3.capture2(x)\n::Marshal.load(x)", "danger " * 5),
    ("# eval(x)\ns = 'eval(x)'\nmodel.eval(x)\ndb.exec(x)", ""),
    ("def system(x) = x\nsystem(1)", ""),
    ("exit\nabort if x\nx.html_safe", "danger danger danger"),
    ("a.class_eval(x)\na.class_eval { b }\na.instance_eval(&b)", "danger"),
    ("begin\n f\nrescue A\n # why\nrescue B\n nil\nrescue C\n g\nend", "bypass bypass guard"),
    ("f rescue nil\nf rescue g", "bypass guard"),
    ("x&.y\nx.nil?\nx.is_a?(A)", "guard guard guard"),
    ("def f\n $a = 1\n @@b += 1\n ENV['c'] = d\n @e = 1\nend", "mutation " * 3),
    ("A = {}\ndef f\n A[1] = 2\n A.clear\n A.size\nend", "mutation mutation"),
    ("def test_a\n assert_equal 1, 1\nend\nit('b') { expect(1).to eq(1) }", "test " * 4),
    ("# frozen_string_literal: true\nclass A\n # Does f.\n def f\n  # Why.\n  g\n end\nend", "doc"),
]
PHP = [
    ("eval($x); \\exec($x); `ls`; unserialize($x); include $x;", "danger " * 5),
    ("/* eval($x) */ $s = 'eval($x)'; $db->exec($x); A::system($x); include 'a.php';", ""),
    ("exit(1); die('a'); die; echo $_GET['a'];", "danger " * 4),
    ("use Symfony\\Component\\Process\\Process; new Process($x);", "danger"),
    ("use Symfony\\Component\\Process\\{Process as P}; new P($x); new Process($x);", "danger"),
    ("use function Own\\exec; exec($x);", ""),
    ("@f(); try { f(); } catch (A $e) {} catch (B $e) { g(); }", "bypass bypass guard"),
    ("$x === null; $x instanceof A; $x ?? 1; $x?->y; isset($x);", "guard " * 5),
    (
        "function f() { global $n; $n = 1; $_SESSION['a'] = 1; } function g() { $n = 1; }",
        "mutation " * 2,
    ),
    (
        "class A { function f() { self::$a = 1; self::$b[] = self::$c; $this->d = 1; } }",
        "mutation " * 2,
    ),
    (
        "class A { function testB() { $this->assertSame(1, 1); } #[Test] function c() {} }",
        "test " * 3,
    ),
    ("/** Does f. */\nfunction f() {}", "doc"),
]
CASES = {
    "python": PYTHON,
    "go": GO,
    "java": JAVA,
    "csharp": CSHARP,
    "javascript": ECMASCRIPT + JSX,
    "typescript": [*ECMASCRIPT, *TYPED, ("f(<T>x)", "bypass")],
    "tsx": ECMASCRIPT + TYPED + JSX,
    "shell": SHELL,
    "c": C,
    "cpp": CPP,
    "php": [(f"<?php\n{source}", expected) for source, expected in PHP],
    "ruby": RUBY,
    "rust": RUST,
}


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        pytest.param(language, *case, id=f"{language}-{number}")
        for language, cases in CASES.items()
        for number, case in enumerate(cases)
    ],
)
def test_signals(language, source, expected):
    assert signals(language, source) == Counter(expected.split())


def test_every_scored_language_has_a_table_entry_and_cases():
    assert set(CASES) == set(LANGUAGES) == set(SCORED_LANGUAGES)


@pytest.mark.parametrize(
    ("language", "source", "loc"),
    [
        ("python", '"""A.\n\nB."""\n# c\n\nx = 1  # d\ns = """\n# text\n\n"""\n', 4),
        ("go", "// a\npackage p\n\n/* b\nc */ var x = 1 // d\n", 2),
        ("java", "/** a\n * b */\nclass A {\n  // c\n}\n", 2),
        ("csharp", "/// <a>\n/// </a>\nclass A {\n  /* c */\n}\n", 2),
        ("typescript", "#!/usr/bin/env node\n// a\nf('//')\n", 1),
        ("c", "/* a\n */\n#include <a.h>\n\nint n; // b\n", 2),
        ("php", "<?php\n# a\n// b\nf('#');\n", 2),
        ("ruby", "# a\n=begin\nb\n=end\nf\ng('#')\n", 2),
        ("rust", "//! a\n/* b /* c */ */\nuse a;\n/// d\nstruct A;\n", 2),
        ("shell", "#!/bin/sh\n\n# a\necho '#'\n", 1),
    ],
)
def test_lines_with_code(language, source, loc):
    assert facts_of(language, source)["loc"] == loc


def test_hits_name_their_line_and_resolved_rule():
    facts = facts_of("python", "from subprocess import run\n\nrun(x)\n")
    assert [hit[:3] for hit in HitFinder("python", None).hits(facts)] == [
        (3, "danger", "subprocess.run")
    ]


def test_a_users_names_add_to_and_win_over_the_built_in_ones():
    own = Names(danger=["*.execute"], guard=["os.system"], ignore=["sys.exit", "safe.execute"])
    source = "db.cursor().execute(q)\nsafe.execute(q)\nos.system(x)\nsys.exit()\neval(x)"
    assert signals("python", source, own) == {"danger": 2, "guard": 1}


def test_a_construct_can_be_ignored_by_its_name():
    assert signals("typescript", "f(x as T, y!)", Names(ignore=["cast"])) == {"bypass": 1}


@pytest.mark.parametrize(
    "statement",
    [
        "import {{{}, /* c */ exec, type T, fork as f}} from 'child_process';",
        "const {{{}, /* c */ exec, a: {{b}}, fork: f, ...rest}} = require('child_process');",
    ],
)
def test_a_very_long_list_of_imported_names_is_read(statement):
    source = statement.format(", ".join(f"n{number}" for number in range(20_000)))
    assert signals("typescript", f"{source} exec(x); f(x); fork(x); n1(x)") == {"danger": 2}


def test_a_very_long_chain_of_calls_is_read():
    assert signals("javascript", "x" + ".a()" * 3000 + ".innerHTML = y") == {"danger": 1}

"""Reducing C, C++, PHP, Ruby and Rust by their syntax."""

import pytest

from corpora.search.reduce.engine import reduce
from corpora.search.reduce.source import Position
from tests.regression.test_reduce_engine import shrink

C = b"""\
#include <stdio.h>
#define LIMIT 3

typedef struct { int a; } pair;
static int other(void) { return 1; }

#ifndef SMALL
static int f(pair *p, int n)
{
    switch (n) {
    case 1:
        if (p->a > LIMIT) {
            return 1 + danger(p, n);
        } else
            other();
        break;
    }
    return 0;
}
#endif
"""
CPP = b"""\
#include <vector>

namespace shop {
template <typename T> class A : public B {
 public:
  int n;
  int f(const std::vector<T>& all) const {
    try {
      for (auto& each : all) n += danger(each);
    } catch (...) {
    }
    return n;
  }
};
}  // namespace shop
"""
PHP = b"""\
<?php
namespace Shop;

use A\\B;

final class A extends B
{
    private int $n = 0;

    public function f(array $all): int
    {
        foreach ($all as $each) {
            $this->n += danger($each, 2);
        }
        return $this->n;
    }
}
"""
RUBY = b"""\
require "set"

module Shop
  class A < B
    def f(all, n = 0)
      puts <<~TEXT
        end
      TEXT
      all.each do |each|
        if each.nil?
          next
        elsif n > 1
          n += danger(each, 2)
        end
      end
    rescue Error => e
      warn e
    end
  end
end
"""
RUST = b"""\
use std::fmt;

/// A pair.
#[derive(Debug)]
struct Pair { a: u8, b: u8 }

impl Pair {
    /// Adds.
    #[inline]
    pub fn f<'a>(&self, s: &'a str) -> u8 {
        let t = "}";
        match s {
            "a" => 1,
            _ => self.a + danger(s, [1, 2]),
        }
    }
}

#[cfg(test)]
mod tests {}
"""


@pytest.mark.parametrize(
    ("path", "data", "expected"),
    [
        ("a.c", C, "int f()\n{\n    danger();\n}\n"),
        ("a.cc", CPP, "int f() {\n  danger();\n}\n"),
        ("a.h", CPP, "int f() {\n  danger();\n}\n"),
        ("a.php", PHP, "<?php\ndanger();\n"),
        ("a.rb", RUBY, "danger()\n"),
        ("a.rs", RUST, "fn f() {\n    danger()\n}\n"),
    ],
    ids=["c", "cpp", "cpp-header", "php", "ruby", "rust"],
)
def test_each_language_ends_small_and_valid(path, data, expected):
    result, text, _ = shrink(path, data, b"danger(")
    assert (text.decode(), result.without_grammar) == (expected, ())


def test_a_c_directive_is_cut_inside_and_keeps_its_partner():
    _, text, seen = shrink("a.c", C, b"danger(", b"#ifndef", b"case 1")
    body = b"    switch (n) {\n    case 1:\n        danger();\n    }\n"
    assert text == b"#ifndef SMALL\nint f()\n{\n" + body + b"}\n#endif\n"
    assert all(each.count(b"#if") == each.count(b"#endif") for each in seen)


def test_a_rust_import_goes_once_nothing_uses_it_though_its_crate_is_still_named():
    data = b"use std::cmp::max;\nuse std::fs;\nfn f() {\n    danger(max);\n}\n"

    def compiles(case):
        text = case.files["a.rs"]
        is_imported = b"(max" not in text or b"use std::cmp::max;" in text
        all_exist = text.count(b"use ") == text.count(b"use std")
        return b"danger(" in text and b"use std::fs;" in text and is_imported and all_exist

    text = reduce({"a.rs": data}, compiles, Position("a.rs", 4, 5)).case.files["a.rs"]
    assert text == b"use std::fs;\nfn f() {\n    danger();\n}\n"


def test_a_rust_attribute_goes_with_its_item_and_can_go_alone():
    _, text, seen = shrink("a.rs", RUST, b"danger(", b"derive", b"impl")
    assert b"#[derive" in text
    assert b"inline" not in text
    assert b"///" not in text
    assert all(b"struct" in each for each in seen if b"derive" in each)

"""Mutants are valid, new, repeatable, and favour rare syntax and reported places."""

import ast
from importlib.resources import files
from pathlib import Path
from random import Random

import pytest

from corpora.model.languages import language_of
from corpora.model.measurements import Finding
from corpora.search.hunt.material import gather
from corpora.search.hunt.mutants import make_mutants
from corpora.syntax.parsing import parse

SAMPLES = Path(str(files("corpora") / "samples"))
SHELL = b'for f in "$@"; do\n  if [ -f "$f" ]; then cat "$f" | wc -l; fi\ndone\n'
COMMON = b"".join(b"def f%d(a):\n    return a + %d\n" % (n, n) for n in range(300))


def mutants(sources, count=100, seed=0, findings=(), cut=False):
    material = gather(sources, findings, Random(seed))
    return make_mutants(material, material.syntax, count, Random(seed), cut=cut)


def samples(language):
    paths = [path for path in sorted(SAMPLES.rglob("*")) if language_of(path.name) == language]
    return {path.name: path.read_bytes() for path in paths} or {"run.sh": SHELL}


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("language", ["python", "go", "java", "csharp", "typescript", "shell"])
def test_mutants_are_new_and_still_valid(language):
    sources = samples(language)
    made = mutants(sources)
    assert {language_of(path) for path in made} == {language}
    assert len({each.text for each in made.values()} - set(sources.values())) > 70
    for path, mutant in made.items():
        if language == "python":
            compile(mutant.text, path, "exec", dont_inherit=True)
        else:
            assert not parse(mutant.text, language).root.has_error


def test_most_mutants_that_are_cut_off_do_not_parse():
    made = mutants(samples("go"), cut=True)
    assert sum(parse(each.text, "go").root.has_error for each in made.values()) > 50


def test_the_seed_alone_decides_the_mutants():
    sources = samples("python")
    assert list(mutants(sources).items()) == list(mutants(dict(reversed(sources.items()))).items())
    assert mutants(sources) != mutants(sources, seed=1)


def test_rare_syntax_is_tried_far_more_often_than_it_occurs():
    made = mutants({"a.py": COMMON, "b.py": b"def g():\n    global z\n"})
    assert sum(b"global" in each.text for each in made.values() if each.path == "a.py") > 10


def test_places_with_a_finding_are_preferred():
    made = mutants({"a.py": COMMON}, findings=[Finding("a.py", 402, 1, "X1")])
    assert sum(each.line == 402 for each in made.values()) > 30


def test_a_long_class_is_cut_into_excerpts_that_keep_their_class_and_their_imports():
    methods = b"".join(b"    def m%d(self):\n        return os.sep\n" % n for n in range(400))
    material = gather({"a.py": b"import os\nimport re\nclass A:\n" + methods}, [], Random(0))
    for place in material.by_sort.kept["python return_statement return"]:
        text = place.excerpt.text
        assert [type(each) for each in ast.parse(text).body] == [ast.Import, ast.ClassDef]
        assert len(text) < 1300
        assert text[place.start : place.end] == b"return os.sep"

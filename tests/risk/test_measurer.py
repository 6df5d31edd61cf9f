"""`risk` as a measurer, and its settings."""

import re
import subprocess
import sys
import tomllib

import pytest
from pydantic import ValidationError

from corpora.documents.settings.config import Config
from corpora.documents.settings.risk import (
    RiskSettings,
    SafetySettings,
    VerificationSettings,
)
from corpora.measurers.risk.declaration import DECLARATION
from corpora.measurers.risk.formulas import Counts, Factors, safety_terms, verification_terms
from corpora.measurers.risk.scoring import Scorer
from corpora.measurers.risk.vocabulary import vocabulary
from corpora.model.measurements import Context, Finding
from corpora.runner.file_scope import measure
from corpora.system.folders import folder_tree
from tests.support.graph import make_tree
from tests.support.repos import REPOSITORY, write_files
from tests.support.risk import go_file, python_file

FILES = {
    "a.py": python_file("eval(x)"),
    "b.go": go_file('exec.Command("x")'),
    "b_test.go": "package p\nfunc TestF(t *testing.T) {}\n",
    "README.md": "# eval(x)\n",
    "c.lua": "eval(x)\n",
    "__init__.py": '"""Only prose."""\n',
}


def run(folder, config=None, name="risk", **context):
    definition = Config.model_validate(config or {}).definition(name)
    return measure(folder_tree(folder), definition, Context(folder, **context))


def values(measurement):
    return {(finding.path, finding.kind): finding.value for finding in measurement.findings}


def test_counts_are_files_by_band_and_findings_are_scores(tmp_path):
    write_files(tmp_path, FILES)
    result = run(tmp_path, examples=True)
    assert result.files == {"go": 2, "python": 1}
    assert result.counts_by_language == {
        "go": {"verification/ironclad": 2, "safety/moderate": 1, "safety/ironclad": 1},
        "python": {"verification/very-high": 1, "safety/moderate": 1},
    }
    assert result.counts["safety/moderate"] == 2
    assert set(result.counts) < set(DECLARATION.kinds)
    assert result.findings[:4] == [
        Finding("a.py", 0, 0, "verification", "", 100),
        Finding("a.py", 0, 0, "safety", "", 57.8751),
        Finding("b.go", 0, 0, "verification", "", 15),
        Finding("b.go", 0, 0, "safety", "", 57.0123),
    ]
    assert result.examples["python"]["safety/moderate"] == ["a.py:1"]


def test_scores_are_remembered_only_for_the_same_settings_names_and_paths(tmp_path, monkeypatch):
    scored = []
    score = Scorer.score
    monkeypatch.setattr(Scorer, "score", lambda *both: scored.append(1) or score(*both))

    def scores_again(files, **settings):
        tree = make_tree(tmp_path / "tree", files)
        definition = Config.model_validate({"risk": settings}).definition("risk")
        fresh = measure(tree, definition, Context(tmp_path))
        scored.clear()
        assert measure(tree, definition, Context(tmp_path, store=tmp_path / "store")) == fresh
        return bool(scored)

    assert scores_again(FILES)
    assert not scores_again(FILES)
    assert scores_again(FILES, leniency=1.0)
    assert not scores_again(FILES)
    monkeypatch.setitem(vocabulary("python").names, "danger", [])
    assert scores_again(FILES)
    assert scores_again(FILES | {"test_a.py": ""})


def test_each_language_has_its_tier(tmp_path):
    lines = {
        "a.ts": "eval(x);",
        "a.tsx": "eval(x);",
        "a.java": "System.exit(1);",
        "a.cs": "Environment.Exit(1);",
        "a.js": "eval(x);",
        "a.sh": "eval x",
    }
    write_files(tmp_path, {name: line + "\nv=1;" * 149 for name, line in lines.items()})
    found = values(run(tmp_path))
    assert [found[name, "safety"] for name in lines] == [57.0123] * 4 + [57.8751, 61.6914]


def test_every_signal_and_both_modifiers_reach_their_formula(tmp_path):
    source = (
        "'Doc.'\n" * 6 + "eval(x)\n" + "typing.cast(x)\n" * 2 + "os.chdir(x)\n" * 3
        + "isinstance(x)\n" * 4 + "self.assertTrue(x)\n" * 5 + "v = 1\n" * 85
    )  # fmt: skip
    write_files(tmp_path, {"core/raw/a.py": source})
    found = values(run(tmp_path))
    tally = Counts(loc=100, danger=1, bypasses=2, mutations=3, guards=4, test_hits=5, docs=6)
    verification = verification_terms(tally, False, Factors(2, 0.85, 1.2), VerificationSettings())
    safety = safety_terms(tally, Factors(2, 0.85, 1.25), 0.75, SafetySettings())
    assert list(found.values()) == [round(terms[-1].value, 4) for terms in (verification, safety)]


def test_another_calibration_moves_a_value_and_never_the_finding(tmp_path):
    write_files(tmp_path, FILES)
    config = {"measurers": {"strict": {"builtin": "risk", "constants": {"leniency": 1.0}}}}
    old, new = run(tmp_path, config), run(tmp_path, config, "strict")
    assert [finding[:5] for finding in old.findings] == [finding[:5] for finding in new.findings]
    assert values(new) == values(old) | {("a.py", "safety"): 60.4327}
    assert new.counts["safety/high"] == 1


def test_tiers_bands_and_names_are_configurable(tmp_path):
    settings = {
        "tiers": {"python": {"fc": 1, "irc": 0}},
        "bands": {"moderate": 57},
        "signals": {"python": {"danger": ["db.*"]}},
    }
    write_files(tmp_path, {"a.py": python_file("db.raw(x)")})
    result = run(tmp_path, {"risk": settings})
    assert values(result)["a.py", "safety"] == 57.0123
    assert result.counts["safety/high"] == 1


@pytest.mark.parametrize("model", [VerificationSettings, SafetySettings])
def test_every_constant_moves_some_score(model):
    def scores(constants):
        tallies = [Counts(loc, n, n, 1, 30 * n, n, 1) for loc in (9, 90, 400, 2000) for n in (0, 2)]
        tallies += [Counts(loc, danger=1, guards=999) for loc in (9, 90)]
        if model is SafetySettings:
            return [safety_terms(t, Factors(2, 1, 1), 1, constants)[-1].value for t in tallies]
        return [
            verification_terms(tally, sibling, Factors(2, 1, 1), constants)[-1].value
            for tally in tallies
            for sibling in (False, True)
        ]

    for name, value in model():
        if name != "paths":
            assert scores(model().model_copy(update={name: value * 0.9})) != scores(model()), name


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"leniency": -1}, "greater than or equal to 0"),
        ({"verification": {"mass-lines": 0}}, "greater than"),
        ({"bands": {"low": 70}}, "low ends at 70 and moderate at 60"),
        ({"tiers": {"pyton": {"fc": 1, "irc": 0}}}, 'Did you mean "python"'),
        ({"signals": {"go": {"danger": ["run()"]}}}, "is no name"),
        ({"tests": ["a\\"]}, "pattern"),
    ],
)
def test_bad_settings_are_refused(settings, words):
    with pytest.raises(ValidationError, match=words):
        RiskSettings.model_validate(settings)


def test_every_setting_is_described():
    schema = RiskSettings.model_json_schema()
    tables = [schema, *schema["$defs"].values()]
    assert all({"description", "$ref"} & set(f) for t in tables for f in t["properties"].values())


def test_the_formulas_and_the_declaration_load_no_parser():
    code = (
        "import sys, corpora.measurers.risk.formulas, corpora.measurers.risk.declaration;"
        "sys.exit('tree_sitter' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_manuals_configuration_is_valid():
    manual = (REPOSITORY / "docs/risk.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    config = Config.model_validate(tomllib.loads("".join(examples)))
    assert config.settings("risk").constants.verification.sibling_bonus == 20
    assert config.settings("strict").constants == RiskSettings(leniency=1)

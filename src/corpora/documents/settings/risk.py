"""`[risk]`: every constant and path rule of the two risk scores, with its default."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from corpora.documents.base import Glob, TomlModel, problem
from corpora.model.text import did_you_mean

LENIENCY = 0.75
SCORED_LANGUAGES = (
    *("c", "cpp", "csharp", "go", "java", "javascript", "php", "python", "ruby", "rust", "shell"),
    *("tsx", "typescript"),
)

# The bounds keep every product in the formulas finite.
Amount = Annotated[float, Field(ge=0, le=1e6)]
Divisor = Annotated[float, Field(ge=1e-6, le=1e6)]
Points = Annotated[float, Field(ge=0, le=100)]


def _scored(language: str) -> str:
    if language not in SCORED_LANGUAGES:
        hint = did_you_mean(language, SCORED_LANGUAGES) or f" Use {', '.join(SCORED_LANGUAGES)}."
        raise problem(f'"{language}" is not a language that risk scores.{hint}')
    return language


def _name(pattern: str) -> str:
    if not pattern or any(letter.isspace() or letter in "()" for letter in pattern):
        raise problem(f'"{pattern}" is no name. Write it like "os.system" or "*.execute".')
    return pattern


Language = Annotated[str, AfterValidator(_scored)]
Name = Annotated[str, AfterValidator(_name)]
_PATHS = "Mp by path pattern, in any letter case. Of several matches the highest counts."


class VerificationSettings(TomlModel):
    """The constants of verification exposure."""

    hit_weight: Amount = Field(
        default=500, description="The density of one test hit on every line."
    )
    sibling_bonus: Amount = Field(
        default=30, description="The density that a sibling test file adds."
    )
    threshold: Amount = Field(default=15, description="The density at the middle of the curve.")
    irc_weight: Amount = Field(
        default=3, description="What each point of Irc adds to the threshold."
    )
    slope: Amount = Field(default=0.25, description="The steepness of the curve.")
    mass_from: Amount = Field(default=300, description="The lines beyond which size adds points.")
    mass_lines: Divisor = Field(default=20, description="The further lines that add one point.")
    mass_cap: Points = Field(default=40, description="The most points that size adds.")
    minimum: Points = Field(default=15, description="The lowest score of a testable file.")
    paths: dict[Glob, Amount] = Field(
        default={"core/": 1.2, "ui/": 0.8, "views/": 0.8}, description=_PATHS
    )


class SafetySettings(TomlModel):
    """The constants of the safety score."""

    danger_weight: Amount = Field(default=4, description="The attack weight of a danger.")
    bypass_weight: Amount = Field(default=1.5, description="The attack weight of a bypass.")
    mutation_weight: Amount = Field(default=0.5, description="The attack weight of a mutation.")
    guard_weight: Amount = Field(default=1, description="The defence weight of a guard.")
    test_weight: Amount = Field(default=0.5, description="The defence weight of a test hit.")
    doc_weight: Amount = Field(default=0.1, description="The defence weight of a doc comment.")
    smoothing: Amount = Field(default=20, description="Lines added to L, to steady small files.")
    slope: Amount = Field(default=12, description="The steepness of the curve.")
    floor_cap: Points = Field(default=80, description="The highest floor.")
    floor_base: Amount = Field(default=30, description="Where the floor's gentle line starts.")
    floor_slope: Amount = Field(default=500, description="The slope of the floor's gentle line.")
    floor_ramp: Amount = Field(default=1500, description="The slope of the floor's ramp up from 0.")
    full_weight: Divisor = Field(
        default=4, description="The attack weight at which a score counts fully."
    )
    paths: dict[Glob, Amount] = Field(
        default={
            **dict.fromkeys(("auth/", "security/"), 0.8),
            **dict.fromkeys(("types/", "models/"), 0.85),
            **dict.fromkeys(("validators/", "middleware/"), 0.9),
            **dict.fromkeys(("unsafe/", "raw/"), 1.25),
        },
        description=_PATHS,
    )


class Tier(TomlModel):
    """How far the syntax of a language can be trusted to show its risks."""

    fc: float = Field(ge=0, le=1, description="Fidelity: the share of defences that is believed.")
    irc: Amount = Field(description="Implicit risk: what is assumed to be hidden.")


class Bands(TomlModel):
    """Where the bands end, for both scores. Beyond the last comes very-high."""

    ironclad: Points = Field(default=20, description="The highest score that is ironclad.")
    low: Points = Field(default=40, description="A score under this is low.")
    moderate: Points = Field(default=60, description="A score under this is moderate.")
    high: Points = Field(default=80, description="A score under this is high.")

    @model_validator(mode="after")
    def _rising(self) -> Self:
        for (lower, end), (upper, next_end) in pairwise(self):
            if end >= next_end:
                raise problem(
                    f"{lower} ends at {end:g} and {upper} at {next_end:g}. Make them rise."
                )
        return self


class Names(TomlModel):
    """Names of calls, by the signal that they give. `*` stands for any text."""

    danger: list[Name] = Field(
        default=[], description="Evaluates text, starts a process, and the like."
    )
    bypass: list[Name] = Field(
        default=[], description="Swallows an error or escapes the type system."
    )
    mutation: list[Name] = Field(default=[], description="Writes to shared state.")
    guard: list[Name] = Field(
        default=[], description="Checks an error, a null, a type or an assertion."
    )
    test: list[Name] = Field(default=[], description="Asserts, mocks or defines a test.")
    ignore: list[Name] = Field(default=[], description="Gives no signal, whatever else matches.")


class RiskSettings(TomlModel):
    """`[risk]`, and `constants` of a measurer built on `risk`."""

    leniency: Amount = Field(default=LENIENCY, description="Scales the attack where Fc is under 1.")
    verification: VerificationSettings = Field(
        default_factory=VerificationSettings, description="The constants of verification exposure."
    )
    safety: SafetySettings = Field(
        default_factory=SafetySettings, description="The constants of the safety score."
    )
    bands: Bands = Field(default_factory=Bands, description="Where the bands end.")
    tiers: dict[Language, Tier] = Field(
        default={}, description="Fc and Irc, in place of a language's own."
    )
    signals: dict[Language, Names] = Field(
        default={}, description="Further names, by language. They win over the built-in ones."
    )
    tests: list[Glob] = Field(
        default=[], description="Further paths that are tests; `!pattern` says that a path is none."
    )
    untestable: list[Glob] = Field(
        default=[], description="Further paths that score 0; `!pattern` takes a path off that list."
    )

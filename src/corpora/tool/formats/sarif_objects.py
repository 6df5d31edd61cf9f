"""The parts of SARIF 2.1.0 that are read, with the defaults that its specification gives them."""

from typing import Annotated, Any, TypeVar

import msgspec

from corpora.model import limits

T = TypeVar("T")
Position = Annotated[int, msgspec.Meta(le=limits.COUNT)]


class Object(msgspec.Struct, frozen=True, gc=False, rename="camel"):
    """An index or an offset of -1, and a line or a column of 0, mean that there is none."""


class Message(Object, frozen=True):
    text: str | None = None
    markdown: str | None = None
    id: str = ""
    arguments: tuple[str | int | float | bool, ...] = ()


class ArtifactLocation(Object, frozen=True):
    uri: str | None = None
    uri_base_id: str | None = None
    index: int = -1


class Region(Object, frozen=True):
    start_line: Position = 0
    start_column: Position = 1
    end_line: Position = 0
    end_column: Position = 0
    char_offset: int = -1
    char_length: int = 0
    byte_offset: int = -1
    byte_length: int = 0


class PhysicalLocation(Object, frozen=True):
    artifact_location: ArtifactLocation | None = None
    region: Region = Region()


class SarifLocation(Object, frozen=True):
    physical_location: PhysicalLocation | None = None
    message: Any = None


class FlowStep(Object, frozen=True):
    location: SarifLocation = SarifLocation()


class ThreadFlow(Object, frozen=True):
    locations: tuple[FlowStep, ...] = ()


class CodeFlow(Object, frozen=True):
    thread_flows: tuple[ThreadFlow, ...] = ()


class Content(Object, frozen=True):
    text: str = ""
    binary: str = ""


class SarifReplacement(Object, frozen=True):
    deleted_region: Region = Region()
    inserted_content: Content = Content()


class ArtifactChange(Object, frozen=True):
    artifact_location: ArtifactLocation = ArtifactLocation()
    replacements: tuple[SarifReplacement, ...] = ()


class ProposedFix(Object, frozen=True):
    description: Any = None
    artifact_changes: tuple[ArtifactChange, ...] = ()


class ComponentReference(Object, frozen=True):
    index: int = -1
    guid: str = ""
    name: str = ""


class RuleReference(Object, frozen=True):
    id: str = ""
    index: int = -1
    guid: str = ""
    tool_component: ComponentReference = ComponentReference()


class Suppression(Object, frozen=True):
    status: str = "accepted"


class Provenance(Object, frozen=True):
    invocation_index: int = -1


class SarifResult(Object, frozen=True):
    rule_id: str = ""
    rule_index: int = -1
    rule: RuleReference | None = None
    kind: str = "fail"
    level: str = ""
    message: Message = Message()
    locations: tuple[SarifLocation, ...] = ()
    analysis_target: ArtifactLocation = ArtifactLocation()
    related_locations: tuple[SarifLocation, ...] = ()
    code_flows: tuple[CodeFlow, ...] = ()
    fixes: tuple[ProposedFix, ...] = ()
    suppressions: tuple[Suppression, ...] = ()
    baseline_state: str = ""
    provenance: Provenance = Provenance()


class RuleConfiguration(Object, frozen=True):
    level: str = ""


class RuleDescriptor(Object, frozen=True):
    id: str = ""
    guid: str = ""
    message_strings: dict[str, Message] = {}
    default_configuration: RuleConfiguration = RuleConfiguration()


class Component(Object, frozen=True):
    name: str = ""
    guid: str = ""
    rules: tuple[RuleDescriptor, ...] = ()
    global_message_strings: dict[str, Message] = {}


class Components(Object, frozen=True):
    driver: Component = msgspec.field(default_factory=Component)
    extensions: tuple[Component, ...] = ()


class Override(Object, frozen=True):
    descriptor: RuleReference = RuleReference()
    configuration: RuleConfiguration = RuleConfiguration()


class Notification(Object, frozen=True):
    level: str = "warning"
    message: Message = Message()


class ToolInvocation(Object, frozen=True):
    execution_successful: bool = True
    tool_execution_notifications: tuple[Notification, ...] = ()
    tool_configuration_notifications: tuple[Notification, ...] = ()
    rule_configuration_overrides: tuple[Override, ...] = ()


class Artifact(Object, frozen=True):
    location: ArtifactLocation = ArtifactLocation()


class SarifRun(Object, frozen=True):
    results: list[Any] | None = None
    tool: Components = Components()
    invocations: tuple[ToolInvocation, ...] = ()
    artifacts: tuple[Artifact, ...] = ()
    original_uri_base_ids: dict[str, ArtifactLocation] = {}
    column_kind: str = "unicodeCodePoints"


class Log(Object, frozen=True):
    version: str = "2.1.0"
    runs: tuple[SarifRun, ...] = ()


def decoded(value: Any, expected: type[T]) -> T:
    """Parsed JSON as one of these types. ValidationError names the member that does not fit."""
    try:
        return msgspec.convert(value, expected)
    except msgspec.ValidationError:
        # Some tools print null for what they leave out, or a number in quotes.
        return msgspec.convert(_without_nulls(value), expected, strict=False)


def _without_nulls(value: Any) -> Any:
    if type(value) is dict:
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if type(value) is list:
        return [_without_nulls(item) for item in value]
    return value

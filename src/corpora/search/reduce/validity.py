"""What is wrong with a source file, as far as can be told without running a tool.

The grammars accept more than the languages do, so the usual results of careless deleting and
hoisting are looked for as well.
"""

import ast
import warnings
from collections.abc import Callable, Iterator

from corpora.search.reduce.parts import Part

_FUNCTIONS = ("function", "method", "lambda", "constructor", "accessor")
_LOOPS = ("for", "while", "do", "switch", "labeled", "expression_switch", "type_switch", "select")
_JAVA_STATEMENTS = (
    "invocation",
    "assignment",
    "update",
    "creation",
    "switch",
    "await",
    "fix_unary",
)
_NEEDS_AROUND = {
    "return_statement": _FUNCTIONS,
    "yield": _FUNCTIONS,
    "yield_expression": _FUNCTIONS,
    "return_expression": _FUNCTIONS,
    "break_expression": ("loop", "while", "for"),
    "continue_expression": ("loop", "while", "for"),
    "self_parameter": ("impl", "trait"),
    "super": ("class", "method", "constructor"),
}


def problems(root: Part, data: bytes, language: str) -> set[str]:
    """A name for each sort of problem that the file has."""
    found = set(python_problems(data)) if language == "python" else set()
    is_misplaced = _RULES.get(language, _in_script)
    for part in root.walk():
        if part.named and (is_misplaced(part) or (language != "shell" and _is_stray(part))):
            found.add(part.kind)
    if language == "go" and not any(each.kind == "package_clause" for each in root.children):
        found.add("no package")
    if language == "csharp" and not _directives_pair_up(root):
        found.add("unpaired directive")
    return found


def _directives_pair_up(root: Part) -> bool:
    """Whether each `#if` and `#region` is closed. The grammar reads every directive alone."""
    opened: list[str] = []
    for name in (p.kind.removeprefix("preproc_") for p in root.walk() if p.is_preprocessor):
        if name in ("if", "region"):
            opened.append(name)
        elif name in ("endif", "endregion"):
            if not opened or f"end{opened.pop()}" != name:
                return False
        elif name in ("elif", "else") and "if" not in opened:
            return False
    return not opened


def python_problems(data: bytes) -> Iterator[str]:
    with warnings.catch_warnings(action="ignore"):
        for problem, flags in (("does not compile", 0), ("does not parse", ast.PyCF_ONLY_AST)):
            try:
                compile(data, "case", "exec", flags, dont_inherit=True)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                yield problem
            else:
                return


def _is_stray(part: Part) -> bool:
    """Whether it is a `return`, a `break` or the like with nothing around it to leave."""
    if part.kind in ("break_statement", "continue_statement"):
        return not any(outer.kind.startswith(_LOOPS) for outer in part.ancestors())
    around = _NEEDS_AROUND.get(part.kind)
    if around is None:
        return False
    kinds = (outer.kind for outer in part.ancestors())
    return not any(kind == "func_literal" or any(word in kind for word in around) for kind in kinds)


def _is_top_level(part: Part) -> bool:
    return part.parent is not None and part.parent.parent is None and not part.is_comment


def _has(part: Part, kind: str) -> bool:
    return any(child.kind == kind for child in part.children)


def _lacks_handler(part: Part) -> bool:
    return part.kind == "try_statement" and not any(c.kind.endswith("_clause") for c in part.code())


def _in_python(part: Part) -> bool:
    return (part.kind == "block" and not part.code()) or _lacks_handler(part)


def _in_script(part: Part) -> bool:
    """JavaScript and TypeScript."""
    if part.kind == "await_expression":
        functions = (o for o in part.ancestors() if any(word in o.kind for word in _FUNCTIONS))
        return not all(_has(function, "async") for function in list(functions)[:1])
    if part.kind == "variable_declarator" and part.parent and not _has(part, "="):
        is_declared = any(outer.kind == "ambient_declaration" for outer in part.ancestors())
        return _has(part.parent, "const") and not is_declared
    if part.kind == "expression_statement":
        first = part.path_to(part.start, part.start + 1)[-1]
        return first.kind in ("{", "function", "class")
    if part.kind == "private_property_identifier":
        return not any(outer.kind == "class_body" for outer in part.ancestors())
    return _lacks_handler(part)


def _in_go(part: Part) -> bool:
    is_declaration = part.kind.endswith(("_declaration", "_clause"))
    return _is_top_level(part) and (not is_declaration or part.kind == "short_var_declaration")


def _in_csharp(part: Part) -> bool:
    if part.kind == "expression_statement":
        return not any(word in inner.kind for inner in part.code() for word in _JAVA_STATEMENTS)
    is_member = part.kind.startswith(("method_", "field_", "property_", "constructor_"))
    return (is_member and _is_top_level(part)) or _lacks_handler(part)


def _in_java(part: Part) -> bool:
    if part.kind == "import_declaration":
        return not _has(part, "scoped_identifier") and not _has(part, "asterisk")
    is_declaration = part.kind.endswith("_declaration") and not part.kind.startswith("local")
    return (_is_top_level(part) and not is_declaration) or _in_csharp(part)


def _in_c(part: Part) -> bool:
    """C and C++. The grammars allow `int f {}`, and statements with no function around them."""
    if part.kind == "function_definition":
        head = (inner for child in part.children if child.role != "body" for inner in child.walk())
        return not any(inner.kind == "parameter_list" for inner in head)
    if not part.kind.endswith("_statement"):
        return False
    around = ("switch",) if part.kind == "case_statement" else _FUNCTIONS
    return not any(outer.kind.startswith(around) for outer in part.ancestors())


def _in_rust(part: Part) -> bool:
    if part.kind == "attribute_item":
        after = part.sibling(1)
        return after is None or after.kind == "}"
    is_statement = part.kind in ("expression_statement", "let_declaration")
    if not is_statement or not part.parent or _has(part, "macro_invocation"):
        return False
    return part.parent.kind != "block"


def _in_shell(part: Part) -> bool:
    return part.kind in SHELL_BODIES and not shell_body(part)


SHELL_BODIES = {"compound_statement", "do_group", "if_statement", "elif_clause", "else_clause"}


def shell_body(part: Part) -> list[Part]:
    """The commands that a shell construct runs, of which there must be one."""
    then = next((child.end for child in part.children if child.kind == "then"), 0)
    return [c for c in part.code() if c.start >= then and not c.kind.endswith("_clause")]


_RULES: dict[str, Callable[[Part], bool]] = {
    "c": _in_c,
    "cpp": _in_c,
    "csharp": _in_csharp,
    "go": _in_go,
    "java": _in_java,
    "php": _lacks_handler,
    "python": _in_python,
    "ruby": lambda _: False,
    "rust": _in_rust,
    "shell": _in_shell,
}

"""Writes docs/api.md from the public names' signatures and docstrings: `python docs/write_api.py [FILE]`.

pdoc finds the members and their docstrings. Signatures are taken from the source text, because evaluated annotations
spell out every alias, and print differently in each version of Python.
"""

import ast
import inspect
import pkgutil
import re
import sys
import textwrap
import warnings
from collections.abc import Iterator
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pdoc import doc, docstrings

PUBLIC_MODULES = ("ontolink", "ontolink.presets", "ontolink.stages")
RELATED_TYPES = (
    "ontolink.base.files:Location",
    "ontolink.formats.graphs.read:GraphSource",
    "ontolink.formats.alignments.alignment_files:AlignmentSource",
    "ontolink.formats.alignments.sssom_metadata:MetadataSource",
    "ontolink.formats.document_files:DocumentSource",
    "ontolink.service.settings:Cardinality",
    "ontolink.matching.judging.judges:Judge",
    "ontolink.matching.stages.base:StageFunction",
    "ontolink.data.graph:Entity",
    "ontolink.data.graph:Name",
    "ontolink.data.conflicts:Conflict",
    "ontolink.evaluation.alignment_scores:Evaluation",
    "ontolink.evaluation.link_scores:LinkingEvaluation",
    "ontolink.evaluation.alignment_scores:Counts",
    "ontolink.review.api:ReviewOptions",
    "ontolink.matching.training.sampled_tasks:Training",
    "ontolink.matching.training.sampled_tasks:TaskReport",
)
"""Types that users meet in signatures and results, and need not import."""
INTRODUCTION = """\
<!-- Written by `python docs/write_api.py`. To change it, edit the docstrings. -->

# Python API

The public names are those of [`ontolink`](#ontolink), [`ontolink.presets`](#ontolinkpresets) and
[`ontolink.stages`](#ontolinkstages). Other modules may change in any release. [Other types](#other-types)
explains names such as `GraphSource` in the signatures, and a `Models` is a `Client` or a `PrivateServer`.
[Matching](matching.md#in-python) and [Linking](linking.md) have examples, [Training](training.md) explains the
settings, and the [glossary](glossary.md) the words."""
_LINE_LENGTH = 100


class _Signatures(ast.NodeTransformer):
    """Prints one module's signatures, without the quotes of forward references or the rules in `Annotated` types."""

    def __init__(self, module: str) -> None:
        self._names = vars(import_module(module))

    def visit_Constant(self, node: ast.Constant) -> Any:
        return self.visit(ast.parse(node.value, mode="eval").body) if isinstance(node.value, str) else node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        value = self._names.get(node.id)
        return ast.Name(inspect.formatannotation(get_args(value)[0])) if get_origin(value) is Annotated else node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if ast.unparse(node.value) == "Annotated" and isinstance(node.slice, ast.Tuple):
            return self.visit(node.slice.elts[0])
        return node if ast.unparse(node.value) == "Literal" else self.generic_visit(node)

    def type(self, annotation: ast.expr) -> str:
        return ast.unparse(self.visit(annotation))

    def parameter(self, name: str, annotation: ast.expr | None, default: ast.expr | None) -> str:
        text = f"{name}: {self.type(annotation)}" if annotation else name
        if isinstance(default, ast.Name) and isinstance(value := self._names.get(default.id), str | int | float):
            return f"{text} = {value!r}"
        return f"{text} = {'...' if isinstance(default, ast.Call) else ast.unparse(default)}" if default else text

    def parameters(self, arguments: ast.arguments) -> Iterator[str]:
        required = [None] * (len(arguments.args) - len(arguments.defaults))
        for argument, default in zip(arguments.args, [*required, *arguments.defaults], strict=True):
            if argument.arg not in ("self", "cls"):
                yield self.parameter(argument.arg, argument.annotation, default)
        if arguments.vararg:
            yield self.parameter(f"*{arguments.vararg.arg}", arguments.vararg.annotation, None)
        elif arguments.kwonlyargs:
            yield "*"
        for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
            yield self.parameter(argument.arg, argument.annotation, default)
        if arguments.kwarg:
            yield self.parameter(f"**{arguments.kwarg.arg}", arguments.kwarg.annotation, None)


def _signature(item: doc.Doc[Any]) -> tuple[list[str], str]:
    """Return the parameters and the result of a function, or of a class's constructor or fields."""
    node, printer = ast.parse(textwrap.dedent(item.source)).body[0], _Signatures(item.taken_from[0])
    if isinstance(node, ast.FunctionDef):
        return list(printer.parameters(node.args)), f" -> {printer.type(node.returns)}" if node.returns else ""
    assert isinstance(node, ast.ClassDef) and isinstance(item, doc.Class)
    if fields := [child for child in node.body if isinstance(child, ast.AnnAssign)]:
        return [printer.parameter(ast.unparse(field.target), field.annotation, field.value) for field in fields], ""
    constructor = item.members.get("__init__")
    return _signature(constructor)[0] if constructor and constructor.source and constructor.taken_from[0].startswith(
        "ontolink"
    ) else [], ""


def _on_one_line(item: doc.Doc[Any]) -> str:
    parameters, result = _signature(item)
    return f"{item.name}({', '.join(parameters)}){result}"


def _prose(item: doc.Doc[Any]) -> str:
    """Return a docstring as Markdown. pdoc gives "Args:" a heading, which would break the page's outline."""
    if not item.docstring:
        raise SystemExit(f"{item.fullname} is public, and has no docstring")
    text = re.sub(r"^#+ .*\n", "", docstrings.google(item.docstring), flags=re.MULTILINE)
    return re.sub(r"^ - \*\*(\w+):\*\* +", r"- `\1`: ", text, flags=re.MULTILINE).strip()


def _members(owner: doc.Class) -> Iterator[str]:
    """List a class's own methods and its explained attributes. An override that adds no docstring is left out."""
    for member in owner.own_members:
        if member.name.startswith("_") and member.name != "__call__":
            continue
        if isinstance(member, doc.Function):
            if member.obj.__doc__ or not any(hasattr(base, member.name) for base in owner.obj.__bases__):
                yield f"- `{_on_one_line(member)}`: {textwrap.indent(_prose(member), '  ').lstrip()}"
        elif member.docstring and not member.docstring.startswith("Alias for field"):  # A NamedTuple's filler.
            yield f"- `{member.name}`: {textwrap.indent(_prose(member), '  ').lstrip()}"
        elif isinstance(getattr(owner.obj, member.name, None), Enum):
            yield f"- `{member.name}`"


def _entry(item: doc.Doc[Any]) -> Iterator[str]:
    yield f"### {item.name}"
    if isinstance(item, doc.Variable):
        yield _prose(item)
        return
    parameters, result = _signature(item)
    if len(signature := _on_one_line(item)) > _LINE_LENGTH:
        signature = "\n".join([f"{item.name}(", *(f"    {parameter}," for parameter in parameters), f"){result}"])
    if parameters or result:
        yield f"```py\n{signature}\n```"  # Not "python": the tests run those blocks.
    yield _prose(item)
    if isinstance(item, doc.Class) and (members := list(_members(item))):
        yield "\n".join(members)


def _documented(name: str, value: object) -> doc.Doc[Any]:
    """Find a public name in the module that defines it. A constant is defined beside its class."""
    return doc.Module.from_name(value.__module__).members[name]


def _module(name: str, written: set[str]) -> Iterator[str]:
    """List a module's names, functions first, and describe those that an earlier module has not."""
    module = import_module(name)
    values = {name: getattr(module, name) for name in sorted(module.__all__)}
    items = [_documented(name, value) for name, value in values.items() if not inspect.ismodule(value)]
    items.sort(key=lambda item: not isinstance(item, doc.Function))
    yield f"## {name}"
    yield inspect.cleandoc(module.__doc__ or "").partition("\n\n")[0]
    yield ", ".join(f"[`{item.name}`](#{item.name.lower()})" for item in items)
    for item in items:
        if item.fullname not in written:
            written.add(item.fullname)
            yield from _entry(item)


def _related_types() -> Iterator[str]:
    classes, aliases = [], []
    for path in RELATED_TYPES:
        module, name = path.split(":")
        if inspect.isclass(value := pkgutil.resolve_name(path)):
            classes.append(_documented(name, value))
            continue
        for node in ast.parse(inspect.getsource(import_module(module))).body:
            match node:
                case ast.AnnAssign(ast.Name(found), value=meaning) | ast.Assign([ast.Name(found)], meaning):
                    if found == name and meaning:
                        aliases.append(f"{name} = {_Signatures(module).type(meaning)}")
    yield "## Other types"
    yield "\n".join(["```py", *aliases, "```"])
    for item in classes:
        yield from _entry(item)


def page() -> str:
    """Return the whole reference."""
    written: set[str] = set()
    blocks = [INTRODUCTION, *(block for name in PUBLIC_MODULES for block in _module(name, written)), *_related_types()]
    return re.sub(r"\n{3,}", "\n\n", "\n\n".join(blocks)) + "\n"


if __name__ == "__main__":
    # pdoc also evaluates annotations, and warns of those that it cannot. None of that reaches the page.
    warnings.filterwarnings("ignore", module="pdoc")
    output = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("api.md")
    output.write_text(page(), encoding="utf-8", newline="\n")

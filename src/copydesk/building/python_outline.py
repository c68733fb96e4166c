"""The definitions and imports of a Python file."""

import ast
import warnings
from collections.abc import Iterator

from copydesk.building.digest import Definition, Digest, Reference, summary_of

_Defining = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


def outline_python(text: str) -> Digest:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about the file's code, such as a stray backslash
            module = ast.parse(text)
        definitions = list(_definitions(module, ()))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        where = f" at line {line}" if (line := getattr(error, "lineno", None)) else ""
        return Digest("code", remark=f"No outline: it does not parse as Python{where}.")
    return Digest(
        "code",
        summary=summary_of(ast.get_docstring(module) or ""),
        definitions=definitions,
        references=[Reference("imports", "python", target) for target in _imports(module)],
    )


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for block in _BLOCKS:
        yield from getattr(node, block, ())


def _definitions(parent: ast.AST, owners: tuple[str, ...]) -> Iterator[Definition]:
    """Also those under an `if` or a `try`, but none that is local to a function."""
    for node in _statements(parent):
        if not isinstance(node, _Defining):
            yield from _definitions(node, owners)
            continue
        yield Definition(
            name=".".join([*owners, node.name]),
            signature=_signature(node),
            summary=summary_of(ast.get_docstring(node) or ""),
            line=node.lineno,
            first=min(part.lineno for part in (node, *node.decorator_list)),
            last=node.end_lineno or node.lineno,
            depth=len(owners),
        )
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node, (*owners, node.name))


def _signature(node: _Defining) -> str:
    if isinstance(node, ast.ClassDef):
        bases = ", ".join(map(ast.unparse, [*node.bases, *node.keywords]))
        return f"class {node.name}({bases})" if bases else f"class {node.name}"
    keyword = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    return f"{keyword} {node.name}({ast.unparse(node.args)}){returns}"


def _imports(parent: ast.AST) -> Iterator[str]:
    """`from ..a import b` is "..a:b", since b may be a module or only a name in one."""
    for node in _statements(parent):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from (f"{module}:{alias.name}" for alias in node.names)
        else:
            yield from _imports(node)

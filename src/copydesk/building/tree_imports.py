"""What a file imports, and the names that it declares, from tree-sitter's trees."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from copydesk.building.digest import Reference

_PHP_TYPES = ("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration")


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def imports_in(root: Node, language: str) -> Iterator[Reference]:
    syntax = language if language in _READERS else "javascript"
    for node in _nodes(root):
        yield from (Reference("imports", syntax, name) for name in _READERS[syntax](node) if name)


def declared_names(root: Node, language: str) -> list[str]:
    """PHP's classes and Perl's packages are imported by these, wherever their files are."""
    names, namespace = [], ""
    for node in _nodes(root) if language in ("php", "perl") else ():
        if node.type == "namespace_definition":
            namespace = _field(node, "name")
        elif node.type in (*_PHP_TYPES, "function_definition"):
            names.append(f"{namespace}\\{_field(node, 'name')}".lstrip("\\"))
        elif node.type in ("package_statement", "class_statement", "role_statement"):
            names.append(_field(node, "name"))
    return names


def _nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def _strings(node: Node) -> list[str]:
    return [text_of(part) for part in _nodes(node) if part.type == "string_content"]


def _javascript(node: Node) -> Iterator[str]:
    if node.type in ("import_statement", "export_statement", "import_require_clause"):
        yield _field(node, "source")[1:-1]
    elif node.type == "call_expression":
        called, arguments = map(node.child_by_field_name, ("function", "arguments"))
        if called and not called.named_child_count and text_of(called) in ("require", "import"):
            first = arguments.named_children[:1] if arguments else []
            yield from (text_of(given)[1:-1] for given in first if given.type == "string")


def _rust(node: Node) -> Iterator[str]:
    if node.type == "mod_item" and not node.child_by_field_name("body"):
        yield "::".join(["self", *_inline_modules(node), _field(node, "name")])
    elif node.type == "use_declaration" and (used := node.child_by_field_name("argument")):
        for path in _rust_paths(used):
            is_relative = path.partition("::")[0] in ("self", "super")
            yield "::".join(["self", *_inline_modules(node), path]) if is_relative else path


def _inline_modules(node: Node) -> list[str]:
    names, owner = list[str](), node.parent
    while owner:
        names[:0] = [_field(owner, "name")] if owner.type == "mod_item" else []
        owner = owner.parent
    return names


def _rust_paths(node: Node) -> Iterator[str]:
    if node.type == "use_list":
        yield from (path for item in node.named_children for path in _rust_paths(item))
    elif items := node.child_by_field_name("list"):
        yield from (f"{_field(node, 'path')}::{path}" for path in _rust_paths(items))
    elif node.type == "use_as_clause":
        yield _field(node, "path")
    elif not node.type.endswith("comment"):
        yield text_of(node)


def _php(node: Node) -> Iterator[str]:
    if node.type == "namespace_use_declaration":
        prefix = [text_of(part) for part in node.named_children if part.type == "namespace_name"]
        for clause in (part for part in _nodes(node) if part.type == "namespace_use_clause"):
            yield "\\".join([*prefix, *map(text_of, clause.named_children[:1])]).lstrip("\\")
    elif re.fullmatch(r"(require|include)(_once)?_expression", node.type):
        ups = "../" * len(re.findall(r"dirname\((?!__FILE__)", text_of(node)))
        yield from (f"./{ups}{path.lstrip('/')}" for path in _strings(node)[-1:])


def _perl(node: Node) -> Iterator[str]:
    if node.type == "use_statement":
        module = _field(node, "module")
        yield from " ".join(_strings(node)).split() if module in ("parent", "base") else [module]
    elif node.type == "require_expression":
        yield from (text_of(part) for part in node.named_children if part.type == "bareword")
        yield from (f"./{path}" for path in _strings(node))


_READERS: dict[str, Callable[[Node], Iterator[str]]] = {
    "javascript": _javascript,
    "rust": _rust,
    "php": _php,
    "perl": _perl,
}

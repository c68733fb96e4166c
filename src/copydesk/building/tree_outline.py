"""The definitions of JavaScript, TypeScript, Rust, PHP and Perl, from tree-sitter's trees."""

import re
import warnings
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from copydesk.building.digest import Definition, Digest, summary_of
from copydesk.building.tree_imports import declared_names, imports_in, text_of

_GRAMMARS = {
    "javascript": ("javascript", "language"),
    "typescript": ("typescript", "language_typescript"),
    "tsx": ("typescript", "language_tsx"),
    "rust": ("rust", "language"),
    "php": ("php", "language_php"),
    "perl": ("perl", "language"),
}
# The grammars' names for nodes do not clash, so one table serves them all.
_OWNERS = re.compile(
    r"(abstract_class|class|interface|trait|enum)_declaration|class|internal_module|module"
    r"|(impl|trait|mod)_item|namespace_definition|(package|class|role)_statement"
)
_LEAVES = re.compile(
    r"(function|generator_function|method|type_alias)_declaration|(function|method|macro)_definition"
    r"|(function|method|abstract_method)_signature|(subroutine|method)_declaration_statement"
    r"|(function|function_signature|struct|enum|union|type|const|static)_item"
)
_BINDINGS = re.compile(r"variable_declarator|(public_)?field_definition|assignment_expression|pair")
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_WRAPPERS = (
    *("export_statement", "ambient_declaration", "expression_statement"),
    *("lexical_declaration", "variable_declaration"),
)
_BLOCKS = (
    *("ERROR", "if_statement", "block", "block_statement", "compound_statement"),
    *("statement_block", "object", "foreign_mod_item", "declaration_list"),
)
_ANNOTATIONS = ("decorator", "attribute_item", "attribute_list")
_COMMENT_MARKS = re.compile(r"(?m)^[ \t]*(?:/\*+!?|//[/!]?|#+|\*+(?!/))[ \t]?|\*+/\s*$")
_POD_NAME = re.compile(r"(?m)^=head1 NAME\s+(.+)")
_POD_ENTRY = re.compile(
    r"(?m)^=(?:head[2-4]|item) +(?:C<)?(?:\$\w+->)?(\w+).*\n\s*\n((?:[^=\n].*\n)+)"
)


@cache
def _parser(language: str) -> Parser:
    package, function = _GRAMMARS[language]
    grammar = getattr(import_module(f"tree_sitter_{package}"), function)()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # how an older grammar is handed over
        return Parser(Language(grammar))


def outline_tree(text: str, language: str) -> Digest:
    """Raises `ImportError` where the language's grammar is not installed."""
    root = _parser(language).parse(text.encode()).root_node
    try:
        definitions = list(_definitions(root, ()))
        references = list(imports_in(root, language))
    except RecursionError:
        return Digest("code", remark="No outline: it is nested too deeply.")
    summary = _opening_comment(root, definitions)
    if language == "perl":
        pod = dict(_POD_ENTRY.findall(text))
        definitions = [
            d._replace(summary=d.summary or summary_of(pod.get(d.name.rpartition(".")[2], "")))
            for d in definitions
        ]
        summary = summary_of(named[1]) if (named := _POD_NAME.search(text)) else summary
    return Digest(
        "code",
        summary=summary,
        remark="Some of it does not parse, so the outline may have gaps." * root.has_error,
        definitions=definitions,
        references=references,
        names=declared_names(root, language),
    )


def _definitions(
    parent: Node, owners: tuple[str, ...], outer: Node | None = None
) -> Iterator[Definition]:
    """`outer` is the statement that `parent` belongs to, such as an `export`."""
    for node in parent.named_children:
        statement, value = outer or node, _value_of(node)
        if node.type in _WRAPPERS:
            yield from _definitions(node, owners, statement)
        elif node.type in _BLOCKS:
            yield from _definitions(node, owners)
        elif value and value.type == "object":
            yield from _definitions(value, owners)
        elif _OWNERS.fullmatch((value or node).type):
            body = _body_of(value or node)
            if body or node.type != "mod_item":  # `mod x;` only names a file
                yield _definition(node, statement, body, owners)
            if body:
                yield from _definitions(body, (*owners, _name_of(node)))
        elif _LEAVES.fullmatch(node.type) or (value or node).type in _FUNCTIONS:
            yield _definition(node, statement, _body_of(value or node), owners)
        if outer and node.type == "variable_declarator":
            outer = None  # the next one in `const a = …, b = …` starts at its own name


def _value_of(node: Node) -> Node | None:
    if not _BINDINGS.fullmatch(node.type):
        return None
    return node.child_by_field_name("value") or node.child_by_field_name("right")


def _body_of(node: Node) -> Node | None:
    blocks = (child for child in node.children if child.type == "block")
    if node.type == "macro_definition":
        return node.children[2] if node.child_count > 2 else None
    if node.type in ("const_item", "static_item"):
        return node.child_by_field_name("value")
    return node.child_by_field_name("body") or next(blocks, None)


def _name_of(node: Node) -> str:
    fields = map(node.child_by_field_name, ("name", "left", "key", "property", "type"))
    return text_of(next(filter(None, fields), None)).partition("<")[0] or "default"


def _definition(
    node: Node, statement: Node, body: Node | None, owners: tuple[str, ...]
) -> Definition:
    start = next((c for c in statement.children if c.type not in _ANNOTATIONS), statement)
    end = body.start_byte if body else node.end_byte
    offset = statement.start_byte
    signature = (statement.text or b"")[start.start_byte - offset : end - offset]
    first, comments = _preamble(statement)
    return Definition(
        name=".".join([*owners, _name_of(node)]),
        signature=" ".join(signature.decode(errors="replace").split()).rstrip("=; "),
        summary=_summary(comments),
        line=start.start_point[0] + 1,
        first=first + 1,
        last=node.end_point[0] + 1,
        depth=len(owners),
    )


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row - (column == 0)  # Rust's comments take their line end along


def _preamble(statement: Node) -> tuple[int, list[Node]]:
    """The row at which the comments and annotations just above it start, and those comments."""
    row, comments, node = statement.start_point[0], list[Node](), statement.prev_sibling
    while node and _last_row(node) >= row - 1:
        before = node.prev_sibling
        is_trailing = before and _last_row(before) == node.start_point[0]
        if node.type.endswith("comment") and not is_trailing:
            if text_of(node).startswith(("//!", "/*!", "#!")):  # these speak of the whole file
                break
            comments.insert(0, node)
        elif node.type not in _ANNOTATIONS:
            break
        row, node = node.start_point[0], before
    return row, comments


def _opening_comment(root: Node, definitions: list[Definition]) -> str:
    comments, limit = [], min((d.first for d in definitions), default=root.end_point[0] + 2)
    for node in root.children:
        if node.type in ("php_tag", "hash_bang_line") or text_of(node).startswith("#!"):
            continue
        if not node.type.endswith("comment") or node.start_point[0] + 1 >= limit:
            break
        comments.append(node)
    summary = _summary(comments)
    return "" if re.search(r"(?i)copyright|licen[cs]e|eslint", summary) else summary


def _summary(comments: list[Node]) -> str:
    text = "\n".join(_COMMENT_MARKS.sub("", text_of(node).rstrip()) for node in comments)
    return summary_of(re.split(r"(?m)^\s*@\w", text)[0])

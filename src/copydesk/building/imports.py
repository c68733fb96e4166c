"""Find the file that an import means. One from outside the folder means none."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from posixpath import basename, dirname

from copydesk.building.digest import Reference

_SCRIPT_SUFFIXES = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json")
_CRATE_ROOTS = ("lib.rs", "main.rs")
_RUST_TARGETS = ("bin", "tests", "examples", "benches")  # each file in these is a crate


def join(*parts: str) -> str:
    joined = posixpath.normpath("/".join(filter(None, parts)))
    return "" if joined == "." else joined


def folders_above(path: str) -> Iterator[str]:
    """The nearest first; last "", which is the built folder."""
    while path:
        yield (path := dirname(path))


class Imports:
    def __init__(self, files: Mapping[str, Sequence[str]], folder_name: str) -> None:
        """`files` has the names that each file declares."""
        self._files, self._folder_name = files, folder_name
        self._declaring: dict[str, list[str]] = {}
        for path, names in sorted(files.items()):
            for name in names:
                self._declaring.setdefault(name, []).append(path)
        self._packages = {dirname(path) for path in files if basename(path) == "__init__.py"}
        tops = {dirname(package) for package in self._packages} - self._packages
        self._python_roots = sorted({*tops, "src"}, key=lambda root: (len(root), root))
        self._crates = {
            (basename(dirname(dirname(path))) or folder_name).replace("-", "_"): path
            for path in sorted(files)
            if f"/{path}".endswith("/src/lib.rs")
        }

    def resolve(self, origin: str, reference: Reference) -> str | None:
        guesses: dict[str, Callable[[str, str], Iterator[str]]] = {
            "python": self._python,
            "javascript": self._javascript,
            "rust": self._rust,
        }
        paths = guesses.get(reference.syntax, self._declared)(origin, reference.target)
        return next((path for path in paths if path in self._files), None)

    def _python(self, origin: str, target: str) -> Iterator[str]:
        module, _, name = target.partition(":")
        parts = [*filter(None, module.split("."))]
        if level := len(module) - len(module.lstrip(".")):
            bases = [join(dirname(origin), *[".."] * (level - 1), *parts)]
        else:
            near = (folder for folder in folders_above(origin) if folder not in self._packages)
            bases = [join(root, *parts) for root in (*near, *self._python_roots)]
            if parts[0] == self._folder_name:  # the built folder is itself the package
                bases.append(join(*parts[1:]))
        for base in bases:
            for stem in dict.fromkeys([join(base, name), base]):
                yield from (join(stem, "__init__.py"), f"{stem}.py", f"{stem}.pyi")

    def _javascript(self, origin: str, target: str) -> Iterator[str]:
        target = target.partition("?")[0]
        bases = [join(dirname(origin), target)] if target.startswith(".") else []
        if target.startswith(("@/", "~/")):  # by custom, the package's sources
            bases = [join(f, src, target[2:]) for f in folders_above(origin) for src in ("src", "")]
        for base in bases:
            yield base
            stem, suffix = posixpath.splitext(base)
            # TypeScript imports a file by the name that it has once compiled.
            for start in (base, join(base, "index"), *([stem] if "js" in suffix else [])):
                yield from (start + ending for ending in _SCRIPT_SUFFIXES)

    def _rust(self, origin: str, target: str) -> Iterator[str]:
        """The deepest module on the path that has a file of its own."""
        first, *rest = parts = [part for part in target.split("::") if part != "*"] or [""]
        is_owner = basename(origin) in (*_CRATE_ROOTS, "mod.rs")
        is_crate = basename(dirname(origin)) in _RUST_TARGETS
        here = dirname(origin) if is_owner or is_crate else origin.removesuffix(".rs")
        if first == "crate":
            roots = (join(f, name) for f in folders_above(origin) for name in _CRATE_ROOTS)
            here = dirname(next((root for root in roots if root in self._files), origin))
        elif first != "self":  # a module beside this one, or else another crate
            yield from self._modules(here, parts)
            if first not in self._crates:
                return
            here = dirname(self._crates[first])
        path = join(*({"super": "..", "self": "."}.get(part, part) for part in rest)).split("/")
        here = join(here, *(part for part in path if part == ".."))
        yield from self._modules(here, [part for part in path if part not in ("..", "")])
        yield from (f"{here}.rs", *(join(here, name) for name in ("mod.rs", *_CRATE_ROOTS)))

    @staticmethod
    def _modules(base: str, parts: list[str]) -> Iterator[str]:
        for length in range(len(parts), 0, -1):
            module = join(base, *parts[:length])
            yield from (f"{module}.rs", f"{module}/mod.rs")

    def _declared(self, origin: str, target: str) -> Iterator[str]:
        """PHP and Perl: a class or a package, or "./" and a path."""
        if target.startswith("./"):
            yield from (join(f, lib, target) for f in folders_above(origin) for lib in ("", "lib"))
        yield from sorted(
            self._declaring.get(target, ()),
            key=lambda path: -len(posixpath.commonprefix([path, origin])),
        )

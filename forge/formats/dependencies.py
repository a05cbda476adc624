"""Find the libraries, modules and images that a source file or a manifest depends on, line by line."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

_QUOTED = r"""["']([^"'\s]+)["']"""
_REQUIREMENT = r"([A-Za-z][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:[<>=!~;@\\]|$)"
# Keys of a manifest whose values look like versions.
_METADATA = r"(?:(?:rust-|python_|min)?version|requires-python|python(?:_requires)?|edition|license|description)"
# For each kind of file: its names, and the patterns of a line that adds a dependency.
_SOURCES = {
    "*.py *.pyi": (
        r"^\s*from\s+(\w[\w.]*)\s+import\b",
        r"^\s*import\s+([\w.]+(?: as \w+)?(?:\s*,\s*[\w.]+(?: as \w+)?)*)\s*(?:[#;]|$)",
    ),
    "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue *.svelte *.astro": (
        rf"^\s*(?:import|export|\}})(?:.*\bfrom)?\s*{_QUOTED}",
        rf"^(?!\s*(?://|/?\*)).*\b(?:require|import)\(\s*{_QUOTED}",
    ),
    "*.go": (rf"^\s*(?:import\s+)?(?:(?!return\b)[\w.]+\s+)?{_QUOTED}\s*(?://.*)?$",),
    "*.java *.kt *.kts *.scala *.groovy *.swift *.hs": (r"^\s*import\s+(?:static\s+|qualified\s+)?([\w.]+)",),
    "*.cs *.fs": (r"^\s*(?:global\s+)?(?:using|open)\s+(?:static\s+)?([\w.]+)\s*(?:;|$)",),
    "*.rs": (r"^\s*(?:pub\s+)?(?:use|extern crate)\s+(?!crate\b|self\b|super\b)(\w+)",),
    "*.php": (r"^\s*use\s+([\w\\]+)",),
    "*.rb *.rake": (rf"^\s*require[\s(]+{_QUOTED}",),
    "*.c *.h *.cc *.cpp *.hpp *.m *.mm": (r"^\s*#\s*(?:include|import)\s*<([^>]+?)(?:\.h\w*)?>",),
    "*.dart": (r"^\s*import\s+['\"]package:(\w+)",),
}
_MANIFESTS = {
    "requirements*.txt requirements*.in constraints*.txt": (rf"^{_REQUIREMENT}", r"^([A-Za-z][\w.-]*)\s+#"),
    "pyproject.toml setup.py setup.cfg pipfile cargo.toml": (
        r"""(?:^\s*|[\[,]\s*)["']([A-Za-z][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:[<>=!~;@][^"']*)?["'](?=\s*(?:[,\]#]|$))""",
        rf"""^\s*(?!{_METADATA}\s*=)([\w.-]+)\s*=\s*(?:["'][\^~<>=*\d]|\{{)""",
        r"^\s+([A-Za-z][\w.-]*)\s*[<>=~]=\s*\d",
    ),
    "package.json composer.json": (
        rf'"(?!{_METADATA}")([@\w][^"\s]*)"\s*:\s*"'
        r'(?:[\^~<>=*]|v?\d|latest"|next"|workspace:|npm:|git(?:hub|lab)?[+:@])',
    ),
    "*.gemspec gemfile": (rf"^\s*(?:gem|\w+\.add_\w*dependency)[\s(]+{_QUOTED}",),
    "go.mod": (r"^\s*(?:require\s+)?(\S+)\s+v\d\S*\s*(?://(?! indirect).*)?$",),
    "pom.xml": (r"<artifactId>([^<]+)<",),
    "*.gradle *.gradle.kts libs.versions.toml": (r"""["']([\w.-]+:[\w.-]+)(?::[^"']*)?["']""",),
    "*.csproj *.fsproj *.props": (r'<Package\w+\s+Include="([^"]+)"',),
    "pubspec.yaml": (r"^  ([a-z_\d]+):\s*[\^\"'\da]",),
    "dockerfile* *.dockerfile containerfile": (r"(?i)^FROM\s+(?:--\S+\s+)?(?:\S+/)?([^\s:@]+)",),
    "*.yml *.yaml": (r"""^[\s-]*image:\s*["']?(?:\S+/)?([\w.-]+)""",),
}
_MAX_LINE = 2000
# Text that only looks like code: block comments, Python's long strings, and a manifest's comments and other lists.
_NOT_CODE = {
    "*.py *.pyi": r"""(?s)(\"{3}|'{3}).*?(?:\1|\Z)""",
    "*.toml pipfile": r"(?m)^[ \t]*#.*|^(?:keywords|classifiers|[\w-]*(?:clude|packages|modules|party)) *= *\[[^\]]*",
    "*": r"(?ms)^[ \t]*/\*.*?(?:\*/|\Z)",
}


class Requirement(NamedTuple):
    name: str
    line: int
    text: str


def dependencies(path: str, lines: list[str]) -> Iterator[Requirement]:
    """Imports of the project's own files by a relative path are left out."""
    patterns = patterns_for(path)
    not_code = next(pattern for globs, pattern in _NOT_CODE.items() if _is_named(path, globs))
    code = re.sub(not_code, lambda found: "\n" * found[0].count("\n"), "\n".join(lines)) if patterns else ""
    for number, line in enumerate(code.split("\n"), 1):
        for pattern in patterns if len(line) <= _MAX_LINE else ():
            for listed in re.findall(pattern, line):
                names = (part.split()[0] for part in listed.split(",") if part.strip())
                yield from (
                    Requirement(found, number, line.strip())
                    for found in names
                    if not found.startswith((".", "/", "~", "@/"))
                )


def patterns_for(path: str) -> list[str]:
    """Empty for a kind of file that declares no dependencies."""
    return [pattern for globs, own in (_SOURCES | _MANIFESTS).items() if _is_named(path, globs) for pattern in own]


def is_manifest(path: str) -> bool:
    return any(_is_named(path, globs) for globs in _MANIFESTS)


def _is_named(path: str, globs: str) -> bool:
    name = posixpath.basename(re.sub(r"requirements/(?=[^/]+\.(?:txt|in)$)", "requirements-", path)).lower()
    return any(fnmatchcase(name, glob) for glob in globs.split())

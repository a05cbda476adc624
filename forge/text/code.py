"""Compare two versions of a source file, ignoring comments and formatting."""

import ast
import re
import warnings

# Comments that a compiler or a tool obeys.
_DIRECTIVE = r"//(?:go:|export |/ <reference|\s*\+build)|#\s*(?:frozen_string|syntax=)|/\*[!+]"
# Languages whose formatters change quotes, final semicolons and trailing commas, none of which has a meaning there.
_RESTYLED = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")
# Languages in which indentation and spacing have no meaning.
_FREE_FORM = (*_RESTYLED, *".go .java .kt .cs .c .h .cc .cpp .hpp .rs .swift .php .dart .proto .json .sql .tf".split())  # noqa: SIM905


def is_same_code(path: str, old: bytes, new: bytes) -> bool:
    """False if the language is unknown."""
    if path.endswith((".py", ".pyi")):
        return (tree := _python_tree(old)) is not None and tree == _python_tree(new)
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(path)
    if lexer is None:
        return False

    def essence(source: bytes) -> str:
        tokens = [
            (".String" in str(kind), text)
            for kind, text in lexer().get_tokens(source.decode(errors="surrogateescape"))
            if not re.match(r"Token\.Comment(?!\.(?:Preproc|Hashbang))", str(kind)) or re.match(_DIRECTIVE, text)
        ]
        if not path.endswith(_FREE_FORM):
            return "\n".join(filter(None, map(str.rstrip, "".join(text for _, text in tokens).split("\n"))))
        kept = "".join(text if is_string else re.sub(r"[^\S\n]", "", text) for is_string, text in tokens)
        if path.endswith(_RESTYLED):
            kept = re.sub(r";(?=\n)|,(?=\n*[)\]}])", "", kept.replace("'", '"'))
        return kept.replace("\n", "")

    return essence(old) == essence(new)


def _python_tree(source: bytes) -> str | None:
    """The syntax tree without docstrings, or None if this Python cannot parse it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return ast.dump(tree)

"""Compare two versions of a source file, ignoring comments and formatting."""

import ast
import re
import warnings

# Comments that a compiler or a tool obeys.
_DIRECTIVE = r"//(?:go:|export |/ <reference|\s*\+build)|#\s*(?:frozen_string|syntax=)|/\*[!+]"
# Languages whose formatters change quotes, final semicolons and trailing commas, none of which has a meaning there.
_RESTYLED = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")


def is_same_code(path: str, old: bytes, new: bytes) -> bool:
    """False if the language is unknown."""
    if path.endswith((".py", ".pyi")):
        return (tree := _python_tree(old)) is not None and tree == _python_tree(new)
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(path)
    if lexer is None:
        return False

    def essence(source: bytes) -> str:
        kept = "".join(
            text if ".String" in str(kind) else re.sub(r"[^\S\n]", "", text)
            for kind, text in lexer().get_tokens(source.decode(errors="replace"))
            if not re.match(r"Token\.Comment(?!\.(?:Preproc|Hashbang))", str(kind)) or re.match(_DIRECTIVE, text)
        )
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

"""Compare two versions of a source file, ignoring comments and formatting."""

import re


def is_same_code(path: str, old: bytes, new: bytes) -> bool:
    """False if Pygments does not know the language."""
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(path)
    if lexer is None:
        return False

    def essence(source: bytes) -> str:
        kept = []
        for kind, text in lexer().get_tokens(source.decode(errors="replace")):
            if not re.match(r"Token\.(?:Comment(?!\.(?:Preproc|Hashbang))|Literal\.String\.Doc)", str(kind)):
                kept.append(
                    text.replace("'", '"') if ".String" in str(kind) else "".join(text.split()).replace(";", "")
                )
        return re.sub(r",(?=[)\]}])", "", "".join(kept))

    return essence(old) == essence(new)

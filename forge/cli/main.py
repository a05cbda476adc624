"""The entry point, and the one place where errors become messages and exit codes."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import typer

from forge.cli import invocation, screen
from forge.cli.app import app
from forge.model.errors import ForgeError, file_error, missing_extra

REFUSED = 2
_INTERRUPTED = 130
_EXTRAS = {
    "fastapi": "web",
    "uvicorn": "web",
    "starlette": "web",
    "pydantic_ai": "agents",
    "mcp": "mcp",
    "pydantic": "all",
}


def main() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8()
    gc.set_threshold(50_000)  # start-up makes many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows gets the system's code page, which may not be able to encode Chinese.
            needs_utf8 = not stream.isatty() and not "选".encode(stream.encoding, "ignore")
            stream.reconfigure(encoding="utf-8" if needs_utf8 else stream.encoding, errors="backslashreplace")
    try:
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 0
    gc.freeze()  # skip the final garbage collection; the process is exiting
    sys.exit(code)


def run(args: Sequence[str]) -> int:
    invocation.options = invocation.Options()
    try:
        code = typer.main.get_command(app).main(args, "forge", standalone_mode=False)
    except (typer.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except BrokenPipeError:
        raise
    except Exception as error:
        refusal = _as_refusal(error)
        if os.environ.get("FORGE_DEBUG") and refusal.code == "internal-error":
            raise
        options = args[: args.index("--")] if "--" in args else args
        _report(refusal, as_json="--json" in options)
        return REFUSED
    return code if isinstance(code, int) else 0


def _restart_in_utf8() -> None:
    """Git's file names are UTF-8 whatever the locale. The terminal keeps its encoding, unless it is plain ASCII."""
    encoding = sys.getfilesystemencoding()
    kept = {} if encoding == "ascii" else {"PYTHONIOENCODING": encoding}
    arguments = [part.encode("utf-8", "surrogateescape") for part in ("-X", "utf8", "-P", "-m", "forge", *sys.argv[1:])]
    os.execve(sys.executable, [os.fsencode(sys.executable), *arguments], kept | dict(os.environ))


def _as_refusal(error: Exception) -> ForgeError:
    if isinstance(error, ForgeError):
        return error
    if hasattr(error, "format_message"):  # Typer does not export its usage errors
        command = getattr(getattr(error, "ctx", None), "command_path", "forge")
        return ForgeError("usage", error.format_message().replace("\0", ""), f"See `{command} --help`.")
    if isinstance(error, ModuleNotFoundError) and (extra := _EXTRAS.get((error.name or "").partition(".")[0])):
        return missing_extra(f"This command needs Forge's `{extra}` extra.", extra)
    if isinstance(error, OSError):
        return file_error(error)
    hint = "This is a bug in Forge. Run again with FORGE_DEBUG=1, and report what it prints."
    return ForgeError("internal-error", f"{type(error).__name__}: {error}", hint)


def _report(error: ForgeError, as_json: bool) -> None:
    if as_json:
        screen.print_json({"error": {"code": error.code, "message": error.message, "hint": error.hint}})
    else:
        screen.stderr_line(screen.red("error: "), error.message)
        screen.stderr_line(screen.dim("next: "), error.hint)

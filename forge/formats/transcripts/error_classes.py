"""Classify the failure in a tool's output. Only the class is recorded, never the output."""

import re
from typing import NamedTuple

_END_LENGTH = 2000  # characters searched at each end of a long output, where the cause usually is


class ErrorClass(NamedTuple):
    name: str
    area: str
    summary: str
    pattern: str = ""  # matched against the lowercased output


REFUSAL = ErrorClass(
    "user-refusal",
    "workflow",
    "the user refused or interrupted the call",
    r"user doesn't want to|rejected by (the )?user|user (rejected|denied|declined|cancell?ed)"
    r"|(interrupted|aborted) by user",
)
COMMAND_FAILED = ErrorClass(
    "command-failed", "implementation", "the command exited with an error", r"exit(ed with)? code"
)
API_ERROR = ErrorClass("api-error", "harness", "the model's API gave an error")
TOOL_ERROR = ErrorClass("tool-error", "harness", "the call failed")

# The first match wins. Test output quotes many other kinds of error, so `test-failure` comes early.
_CLASSES = (
    ErrorClass(
        "edit-before-read",
        "harness",
        "the file was not read first, or had changed since",
        r"has not been read yet|modified since (it was )?read|unexpectedly modified",
    ),
    ErrorClass(
        "edit-mismatch",
        "harness",
        "the text to change did not match the file",
        r"string to replace|old_string|failed to find (expected lines|context)|patch (does not apply|failed)"
        r"|apply_patch verification failed|invalid patch",
    ),
    ErrorClass(
        "invalid-tool-input",
        "harness",
        "the tool or its arguments were not valid",
        r"inputvalidationerror|failed to parse function arguments|no such tool|unsupported call|invalid params",
    ),
    ErrorClass(
        "too-large",
        "harness",
        "the content was past a size or context limit",
        r"exceeds maximum allowed|prompt is too long|context.(window|length)",
    ),
    ErrorClass("hook-blocked", "gates", "a hook blocked the call", r"hook (error|blocked|failed)|blocked by \S* ?hook"),
    ErrorClass(
        "test-failure",
        "gates",
        "tests failed",
        r"(?<!port )\b[1-9]\d* (tests? )?(failed|failing)\b|^(--- )?fail(ed)?[: \t]+\S*(test|spec)|^failed \("
        r"|assertionerror|test result: failed|\btests? failed|\bfailures: [1-9]|\b[1-9]\d* failures?\b",
    ),
    ErrorClass(
        "timeout", "harness", "the call timed out", r"timed out|etimedout|timeouterror|deadline exceeded|code:? 124\b"
    ),
    ErrorClass(
        "command-not-found",
        "harness",
        "a command is not installed",
        r"command not found|is not recognized as|: not found$|code:? 127\b|未找到命令|不是内部或外部命令",
    ),
    ErrorClass(
        "missing-dependency",
        "implementation",
        "a module or package is missing",
        r"no module named|cannot find (module|package)|module not found|no matching distribution|unresolved import",
    ),
    ErrorClass(
        "type-error",
        "gates",
        "the type check failed",
        r"error ts\d+|incompatible type|mismatched types|errors? in \d+ files? \(checked",
    ),
    ErrorClass(
        "syntax-error",
        "implementation",
        "the code or command has a syntax error",
        r"syntax ?error|indentationerror|parse error|unexpected (token|eof)|语法错误",
    ),
    ErrorClass(
        "lint-failure",
        "gates",
        "the linter or formatter objected",
        r"\d+ problems? \(\d+ error|would (be )?reformat|fixable with|^\S+:\d+:\d+: [a-z]{1,3}\d{3}\b|style issues",
    ),
    ErrorClass(
        "build-failure",
        "gates",
        "the build failed",
        r"build fail(ed|ure)|compilation (failed|error)|(could not|failed to) compile|undefined reference",
    ),
    ErrorClass(
        "git-conflict",
        "workflow",
        "Git met a conflict or a rejected push",
        r"merge conflict|^conflict \(|non-fast-forward|failed to push|would be overwritten by",
    ),
    ErrorClass(
        "rate-limit",
        "harness",
        "a rate or usage limit was reached",
        r"rate.limit|too many requests|usage.limit|hit your limit|overloaded|quota exceeded",
    ),
    ErrorClass(
        "auth-failure",
        "harness",
        "credentials were missing or refused",
        r"unauthorized|authentication.(failed|error|required)|invalid api key|bad credentials|not logged in",
    ),
    ErrorClass(
        "network-error",
        "harness",
        "the network could not be reached",
        r"connection (refused|reset|error)|econn(refused|reset)|\benotfound|could not resolve host|name resolution"
        r"|network is unreachable|fetch failed",
    ),
    ErrorClass(
        "permission-denied",
        "harness",
        "permission was denied",
        r"permission denied|eacces|not permitted|access is denied|read-only file system|requested permissions"
        r"|permission to use|权限不够",
    ),
    ErrorClass(
        "file-not-found",
        "implementation",
        "a file or folder does not exist",
        r"no such file|enoent|(file|path|directory) (does not exist|not found)|cannot find (the )?(path|file)"
        r"|没有那个文件",
    ),
    ErrorClass("sandbox-denied", "harness", "the sandbox stopped the command", r"sandbox (denied|error)|in sandbox"),
    ErrorClass(
        "runtime-error",
        "implementation",
        "the program crashed",
        r"traceback \(most recent|panicked at|^panic:|segmentation fault|^(type|reference|range)error:",
    ),
    COMMAND_FAILED,
)
_BY_NAME = {known.name: known for known in (*_CLASSES, REFUSAL, API_ERROR, TOOL_ERROR)}


def classify(output: str, otherwise: ErrorClass = TOOL_ERROR) -> ErrorClass:
    if re.search(REFUSAL.pattern, output[:100].lower()):
        return REFUSAL
    ends = (output if len(output) <= 2 * _END_LENGTH else f"{output[:_END_LENGTH]}\n{output[-_END_LENGTH:]}").lower()
    return next((known for known in _CLASSES if re.search(known.pattern, ends, re.MULTILINE)), otherwise)


def class_named(name: str) -> ErrorClass:
    return _BY_NAME.get(name) or ErrorClass(name, "other", f"the call failed ({name})")

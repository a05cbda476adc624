"""Everything that programs can rely on, as one line for each fact.

At a release, run `python -m tests.surface.facts > tests/surface/released.txt`.
"""

import asyncio
import inspect
import subprocess
import sys
import tempfile
from pathlib import Path

import typer

import forge
from forge.cli.app import app
from tests.agent_logs import prompt, reply, write_rows
from tests.sandbox import Sandbox
from tests.serving import mcp_client, visit

_WORKPLAN = "---\ntype: workplan\nid: plan\n---\n\n## Task\n\n```task\nid: T1\n```\n"


def all_facts(repo):
    return {*_python(), *_commands(typer.main.get_command(app), "forge"), *_http(repo), *_mcp(repo), *_printed(repo)}


def _python():
    for name in forge.__all__:
        exported = getattr(forge, name)
        yield f"python {name}"
        yield from _signature(name, exported)
        for member, value in inspect.getmembers(exported) if inspect.isclass(exported) else ():
            if member[0] != "_" and not hasattr(Exception, member):
                yield f"python {name}.{member}"
                yield from _signature(f"{name}.{member}", value) if inspect.isroutine(value) else ()


def _signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"python {name} requires {[p.name for p in parameters if p.default is p.empty]}"
    for position, parameter in enumerate(parameters):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else position
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"python {name} takes {parameter.name}{default} ({place})"


def _commands(command, name):
    required = [p.opts[0] if p.opts[0][0] == "-" else p.metavar for p in command.params if p.required]
    yield f"cli {name} requires {required}"
    for position, argument in enumerate(p for p in command.params if p.param_type_name == "argument"):
        yield f"cli {name} argument {position}, count {argument.nargs}"
    for option in (p for p in command.params if p.param_type_name == "option"):
        kind = "flag" if option.is_flag else "repeated" if option.multiple else "value"
        yield from (
            f"cli {name} {flag} {kind}, default {option.default}" for flag in (*option.opts, *option.secondary_opts)
        )
    for child in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from _commands(command.get_command(None, child), f"{name} {child}")


def _http(repo):
    client = visit(repo)
    schema = client.get("/openapi.json").json()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            name, parameters = f"http {method} {path}", operation.get("parameters", [])
            yield f"{name} is {operation['operationId']}, requires {[p['name'] for p in parameters if p['required']]}"
            yield from (f"{name} ?{p['name']} default {p['schema'].get('default')}" for p in parameters)
            parts = {"body": operation.get("requestBody", {})} | {
                s: r for s, r in operation["responses"].items() if s < "3"
            }
            for part, described in parts.items():
                body = described.get("content", {}).get("application/json", {}).get("schema", {})
                yield from (f"{name} {part} {key}" for key in _keys(body, schema, is_input=part == "body"))
    # A browser never sees the name of a page's path parameter, and `:path` accepts all that a plain one does.
    for route in _pages(client.app.routes):
        yield from (
            f"page {form}" for form in (route, route.replace("{session}", "{name}"), route.replace(":path", ""))
        )


def _pages(routes):
    for route in routes:
        if hasattr(route, "original_router"):
            yield from _pages(route.original_router.routes)
        elif route.endpoint.__module__.startswith("forge.web.pages"):
            yield from (f"{method} {route.path}" for method in route.methods)


def _mcp(repo):
    async def listed():
        async with mcp_client(repo) as client:
            return (await client.list_tools()).tools, (await client.list_resource_templates()).resource_templates

    tools, templates = asyncio.run(listed())
    yield from (f"mcp resource {template.uri_template}" for template in templates)
    for tool in tools:
        yield from (f"mcp {tool.name} in {key}" for key in _keys(tool.input_schema, tool.input_schema, is_input=True))
        yield from (f"mcp {tool.name} out {key}" for key in _keys(tool.output_schema, tool.output_schema))


def _keys(part, root, prefix="", is_input=False):
    if "$ref" in part:
        steps, part = part["$ref"].split("/")[1:], root
        for step in steps:
            part = part[step]
    if is_input and "properties" in part:
        yield f"{prefix}requires {sorted(part.get('required', []))}"
    for inner in [*part.get("anyOf", []), *filter(None, [part.get("items")])]:
        yield from _keys(inner, root, prefix, is_input)
    for key, inner in part.get("properties", {}).items():
        yield prefix + key + (f" default {inner.get('default')}" if is_input else "")
        yield from _keys(inner, root, f"{prefix}{key}.", is_input)


def _printed(repo):
    """The JSON of the commands that have no route. The others print what their route's schema says."""
    repo.write("in/adr/0001-a.md", "# 1. A\n\n## Status\n\nAccepted\n")
    repo.write("in/plan.md", _WORKPLAN)
    for unreadable in ("in/adr/README.md", "in/empty.jsonl"):
        repo.write(unreadable, "")
    write_rows(repo.root / "in/log.jsonl", [prompt(1, "Add an alert"), reply(2, "Done.")])
    commands = (
        *("init", "import adr in/adr", "import workplan in", "import transcript in", "session use plan"),
        *("session env", "export", "export -o graph.json", "site public"),
        *("token add PM", "token list", "token revoke PM", "node show missing"),
    )
    for command in commands:
        yield from (f"json {command}: {key}" for key in _keys_in(repo.forge(*command.split(), "--json").json))


def _keys_in(value, prefix=""):
    for item in value if isinstance(value, list) else ():
        yield from _keys_in(item, prefix)
    for key, item in value.items() if isinstance(value, dict) else ():
        yield prefix + key
        yield from _keys_in(item, f"{prefix}{key}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox.create(Path(folder, "repo"))
        for setting in (("user.name", "Developer"), ("user.email", "developer@example.com")):
            subprocess.run(["git", "config", *setting], cwd=sandbox.root, check=True)
        sys.stdout.write("".join(f"{fact}\n" for fact in sorted(all_facts(sandbox))))

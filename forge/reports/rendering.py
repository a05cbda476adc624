"""Markdown from templates. A team overrides one by putting a file of the same name in `.forge/templates`."""

from functools import partial
from importlib import resources
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.runtime import Context, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment

from forge.config import OVERRIDES
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.text.display import one_line, visible
from forge.text.escaping import escape, escape_line, href
from forge.text.file import split_lines
from forge.text.translation import translate
from forge.text.translation.sentences import translate_sentences


class Markdown(str):
    """Text that is already markdown. Templates escape any other string and put it on one line."""


class _Sandbox(ImmutableSandboxedEnvironment):
    """Prevents a committed template from running code on the machine that renders it."""

    def call(self, context: Context, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = super().call(context, callee, *args, **kwargs)
        return Markdown(result) if isinstance(callee, Macro) else result  # a macro has escaped its own values


def render(project: Project, name: str, language: str = "en", /, **values: Any) -> str:
    def t(phrase: str, **parts: object) -> str:
        """A phrase that has values is the template's own markdown. Any other may be a stored name, so is escaped."""
        text = translate(
            language, phrase, **{key: part if key == "n" else _escaped(part) for key, part in parts.items()}
        )
        return Markdown(text) if parts else text

    words = {"t": t, "sentences": partial(translate_sentences, language), "chinese": language == "zh"}
    return render_from(project, "templates", "forge.reports", name, words | values, escaping=True)


def render_from(
    project: Project, folder: str, package: str, name: str, values: dict[str, Any], *, escaping: bool
) -> str:
    """Render `name` from the team's `.forge/<folder>`, else from that folder in `package`."""

    def load(template_name: str) -> str | None:
        override = project.text(f"{OVERRIDES}/{folder}/{template_name}")
        built_in = resources.files(package) / folder / template_name
        return override.text if override else built_in.read_text("utf-8") if built_in.is_file() else None

    environment = _Sandbox(
        loader=FunctionLoader(load),
        undefined=StrictUndefined,
        finalize=_escaped if escaping else None,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"paragraphs": _paragraphs, "href": lambda path: Markdown(href(path))}
    try:
        return environment.get_template(name).render(values).strip() + "\n"
    except ForgeError:
        raise
    except Exception as error:  # a template's own expressions can raise anything
        line = f":{error.lineno}" if isinstance(error, TemplateSyntaxError) else ""
        message = f"The template {OVERRIDES}/{folder}/{name}{line} failed: {one_line(str(error), 200)}."
        raise ForgeError("bad-template", message, "Fix it, or delete it to use the built-in template.") from None


def _escaped(value: Any) -> Any:
    if value is None:
        return ""
    return value if isinstance(value, Markdown) else escape_line(str(value))


def _paragraphs(text: str | None) -> Markdown:
    lines = [escape(visible(line.strip())) for line in split_lines(text or "")]
    return Markdown("\n\n".join(filter(None, lines)))

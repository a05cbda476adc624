"""A model's endpoint, and the only credentials that may be sent to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

APIS = ("openai", "anthropic")
# pydantic-ai's provider names. The addresses are here because variables such as OPENAI_BASE_URL change its own.
PROVIDERS = {
    "alibaba": "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    "anthropic": "https://api.anthropic.com",
    "deepseek": "https://api.deepseek.com",
    "moonshotai": "https://api.moonshot.ai/v1",
    "ollama": "http://127.0.0.1:11434/v1",
    "openai": "https://api.openai.com/v1",
    "openai-chat": "https://api.openai.com/v1",
    "openrouter": "https://openrouter.ai/api/v1",
    "zai": "https://api.z.ai/api/paas/v4",
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str | None  # None for any other server that has OpenAI's chat completions
    base_url: str
    model: str
    key_variable: str | None
    key: str | None = field(repr=False)
    max_output_tokens: int | None
    settings: Mapping[str, Any] = field(repr=False)  # pydantic-ai's model settings
    stream: bool = False

    @property
    def api(self) -> str:
        return "anthropic" if self.provider == "anthropic" else "openai"

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def credentials(self) -> dict[str, str]:
        if self.key is None:
            return {}
        return {"x-api-key": self.key} if self.api == "anthropic" else {"authorization": f"Bearer {self.key}"}

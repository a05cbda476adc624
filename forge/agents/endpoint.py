"""A model's endpoint, and the only credentials that may be sent to it."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

APIS = ("openai", "anthropic")


@dataclass(frozen=True, slots=True)
class Endpoint:
    api: str
    base_url: str
    model: str
    key_variable: str | None
    key: str | None = field(repr=False)
    max_output_tokens: int | None

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def credentials(self) -> dict[str, str]:
        if self.key is None:
            return {}
        return {"x-api-key": self.key} if self.api == "anthropic" else {"authorization": f"Bearer {self.key}"}

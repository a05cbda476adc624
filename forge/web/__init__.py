"""The web app and the HTTP API. The static site (`site`) works without the `web` extra."""

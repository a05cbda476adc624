"""The content security policies: nothing inline runs, and nothing loads from another site."""

# The static site states this in a <meta> tag, which cannot have `frame-ancestors` or `sandbox`.
SITE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
SERVER_POLICY = f"{SITE_POLICY}; frame-ancestors 'none'"
# An SVG that is opened directly is a document. It may style itself, but has no scripts, no origin and no network.
IMAGE_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; frame-ancestors 'none'"
)

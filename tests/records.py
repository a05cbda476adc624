"""Short ADRs for tests."""


def adr(title, chose, rejected=None, why_not=None, status="accepted", more=""):
    options = f"## Considered Options\n\n* {chose}\n* {rejected}\n\n" if rejected else ""
    more += f"\n## Pros and Cons of the Options\n\n### {rejected}\n\n* Bad, because {why_not}\n" if rejected else ""
    return (
        f"# {title}\n\n* Status: {status}\n* Date: 2023-01-20\n\n{options}## Decision Outcome\n\n"
        f'Chosen option: "{chose}", because it is simple to operate.\n{more}'
    )

"""Markdown files: frontmatter, sections and links."""

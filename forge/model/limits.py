"""The release and format versions, and limits set well above real use."""

VERSION = "0.2.0"
FORMAT = 1

MIB = 1024 * 1024
NODE_BYTES = 5 * MIB
SESSION_BYTES = 64 * MIB
TURN_TEXT_BYTES = 1 * MIB
FRONTMATTER_BYTES = 1 * MIB
YAML_DEPTH = 50
YAML_VALUES = 100_000  # counted with every alias expanded

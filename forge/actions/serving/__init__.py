"""The server's operations across branches."""

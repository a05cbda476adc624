"""The public API, and the only way to run an operation.

Each method imports its implementation when it is called, so that a command loads only what it uses.
"""

from forge.workspace.ask import AskOperations
from forge.workspace.capture import CaptureOperations
from forge.workspace.learn import LearnOperations
from forge.workspace.record import RecordOperations
from forge.workspace.relay import RelayOperations
from forge.workspace.tokens import TokenOperations


class Workspace(RecordOperations, CaptureOperations, AskOperations, RelayOperations, LearnOperations, TokenOperations):
    """A Git worktree that keeps a Forge record.

    Each call reads the current files and history, and may come from any thread. A refused call raises
    `ForgeError` and changes nothing. Writes go to `session` (by default the current Session) and are
    attributed to `actor` (by default the Git user).
    """

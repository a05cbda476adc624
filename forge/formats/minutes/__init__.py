"""Meeting transcripts, chat exports and written minutes, read as speakers' remarks and notes."""

from forge.formats.minutes.reader import read_minutes
from forge.formats.minutes.remarks import Utterance

__all__ = ["Utterance", "read_minutes"]

"""Coding agents' JSONL transcripts, read as a stream and reduced to the data that Forge records."""

from forge.formats.transcripts.files import TranscriptFile, identify, read_transcript
from forge.formats.transcripts.transcript import Part, Transcript, TranscriptEntry

__all__ = ["Part", "Transcript", "TranscriptEntry", "TranscriptFile", "identify", "read_transcript"]

"""Import ADRs, minutes, transcripts and workplans."""

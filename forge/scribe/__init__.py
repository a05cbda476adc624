"""Work that an agent does outside a run: distilling talk, answering questions, writing cards and judging plans."""

"""Magallanes, the reference research agent: it searches, reads and writes the sections of a report."""

"""Errors, labels, roles, settings and limits: the words that every other folder shares."""

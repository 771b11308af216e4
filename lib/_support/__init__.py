"""Plumbing that a student need not read: arrays of two libraries, checks of arguments, files."""

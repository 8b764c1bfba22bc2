"""Whole commands, from file to file."""

"""Loaded by name."""

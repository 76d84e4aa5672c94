"""Tokenizing, filtering and rewriting text: pure functions, no torch."""

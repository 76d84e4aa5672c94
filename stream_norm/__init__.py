"""Turns noisy posts into standard English."""

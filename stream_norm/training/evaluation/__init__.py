"""Measuring a bundle. Nothing here needs the libraries of the `train` extra."""

"""Bundles and the models in them: inference only."""

"""Training the `paper` model, and its cross-validation."""

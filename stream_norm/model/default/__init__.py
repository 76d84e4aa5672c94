"""The `default` model: LSTMs rank real words as candidates, and the context chooses among them."""

"""The daemon on an embedded broker, with sample posts."""

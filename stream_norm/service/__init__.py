"""The Kafka daemon."""

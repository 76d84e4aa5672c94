apiVersion: v2
name: stream-norm
description: Turns noisy posts into standard English as they flow through Kafka.
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"

apiVersion: v2
name: orrery
description: A galaxy on any number of shards, kept in PostgreSQL
type: application
version: 0.1.0
appVersion: "0.1.0"
# The image has no shell, so its preStop hook needs the sleep action of 1.30.
kubeVersion: ">=1.30.0-0"

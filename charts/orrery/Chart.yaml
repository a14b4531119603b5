apiVersion: v2
name: orrery
description: A galaxy on any number of shards, kept in PostgreSQL
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"

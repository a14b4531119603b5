"""Generates each client's message types from the protocol's JSON Schema."""

"""Compares what the host has seen in two executions."""

"""Runs a build, reads its log, and finds the line to change."""

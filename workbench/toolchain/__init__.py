"""Finds hipcc, asks it what it has, and runs it (or libclang, with its headers)."""

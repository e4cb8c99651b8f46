"""Runs the rules: over tokens, over libclang's types and over a build's errors, in worker processes."""

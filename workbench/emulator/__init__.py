"""Runs GPU code on the CPU: the C++ runtime, and the passes that prepare IR for it."""

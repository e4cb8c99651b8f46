"""Runs a program's GPU work on the CPU, and compares the runs of an original and its port."""

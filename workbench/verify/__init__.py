"""Runs a program's GPU work on the CPU, and compares the runs of a baseline and its port."""

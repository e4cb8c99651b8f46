"""What later ROCm releases removed or changed."""

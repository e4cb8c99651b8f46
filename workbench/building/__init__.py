"""Plans a build, runs it, checks what it made, and has its problems' fixes tried."""

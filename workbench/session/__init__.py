"""What a port is made of: its configuration, the open findings, accepting, and the unattended loop."""

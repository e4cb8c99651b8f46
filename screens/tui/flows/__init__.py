"""What keys set off: each flow asks its questions, drives the port, and says what happened."""

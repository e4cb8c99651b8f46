"""One small reader for each tool's output. A new one is a file here and a line in `../reading.py`."""

"""From a log's errors to a short list of causes, and what a scratch compilation says of their fixes."""

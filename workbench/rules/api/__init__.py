"""All that a rule may use."""

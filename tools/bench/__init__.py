"""`make bench`: the product's speed and size, each beside its yardstick in the same run."""

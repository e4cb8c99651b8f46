"""One rule a file, in a folder for its family. `api` has all that they may use; `rule` is its public face."""

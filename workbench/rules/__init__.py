"""One rule a file, in a folder for its family. `registry` finds them; `rule` says what one looks like."""

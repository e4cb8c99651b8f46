"""The C++ that a dual port adds to a repository. The files in `headers/` are real headers, copied as they are."""

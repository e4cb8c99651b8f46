"""CMake projects. Their files are read as text; CMake runs only in the confirmed build."""

"""LLVM's IR, read from the text that the toolchain's own `opt` prints."""

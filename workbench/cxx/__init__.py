"""What is known of C++ and CUDA: tokens, conditions, includes, symbols and the syntax tree."""

"""What a project's kernels take the width of a warp to be, from tokens alone."""

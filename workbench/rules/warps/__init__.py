"""Code that counts on a warp of 32 lanes, or on lanes that run independently."""

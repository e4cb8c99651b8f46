"""What a maintainer needs beside the port."""

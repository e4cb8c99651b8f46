"""The scan: runs the rules over tokens and over libclang's types, in worker processes, and keeps results current."""

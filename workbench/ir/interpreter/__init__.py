"""Interprets a kernel's IR on made-up inputs. Nothing of a repository's is executed, so a scan may do this."""

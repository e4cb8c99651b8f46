"""Makefile projects. Makefiles are read as text; make is never asked."""

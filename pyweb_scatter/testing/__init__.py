"""Fixture files, checking results, and naming the kernels that were checked."""

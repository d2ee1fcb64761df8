"""Threads, memory, progress, compiling, forking and optional libraries."""

"""Frozen: how release 0.1.0 graded replies and digested samples, faults included.

Only `verify` uses it, on what that release wrote. Correct nothing here, or honest folders will look forged.
"""

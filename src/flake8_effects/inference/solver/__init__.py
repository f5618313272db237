"""Memoised evaluation: fixpoints, budgets, and what an edit leaves standing."""

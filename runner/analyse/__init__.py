"""Stored results to tables. `report.analyse` is the way in; `tables` holds what it returns."""

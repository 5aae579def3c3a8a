"""The chapters that every report has, whatever its layout."""

"""The report as a page: one HTML file, or an index with parts that load on demand. Start at `html`."""

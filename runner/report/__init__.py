"""The page, Markdown, terminal text and exports. All English for readers is written here."""

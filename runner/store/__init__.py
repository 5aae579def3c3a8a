"""The result folder's SQLite file: `writer.Store` fills it and `reader.Results` reads it."""

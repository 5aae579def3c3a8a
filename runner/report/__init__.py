"""The page, Markdown, terminal text and exports. All English for readers is written here.

Start at `files`, which draws a folder's report and writes it. `assemble` puts a `document` together from the
layout's tables, `chapters` and `method`; `markdown`, `terminal` and `page` only lay that out.
"""

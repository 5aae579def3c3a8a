"""`bench-run publish`: result folders as a static site.

Start at `site`. It reads each folder as one of `runs`, works out their `history`, draws `pages` and `downloads`
into a scratch folder, and has `destination` move them into place.
"""

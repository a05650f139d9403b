"""Notes on the writer's own words, from dictionaries alone. Nothing here changes a text."""

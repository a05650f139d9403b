"""From a scene plan to a composition, which any painter can use, and its editing by hand."""

"""From a story to what its pictures show: the cast, a plan for each page, and prompts."""

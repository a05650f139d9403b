"""Reading a story by rule: its words, its phrases, whom they mean, and what a page shows."""

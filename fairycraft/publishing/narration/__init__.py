"""The book read aloud: what is said, by whom, and when each sentence begins."""

"""Language models: text in, text out. Tokens and logits stay in here."""

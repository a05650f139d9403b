"""A painter on a ComfyUI server."""

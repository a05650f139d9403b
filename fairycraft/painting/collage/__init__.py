"""The painter that needs no GPU: it draws a composition from vector art."""

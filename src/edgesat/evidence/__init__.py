"""The hump, the tail and superposition."""

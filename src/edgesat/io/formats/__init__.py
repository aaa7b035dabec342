"""Formats that declare what they hold."""

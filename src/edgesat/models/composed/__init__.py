"""One growth process, in which each mechanism can be switched off."""

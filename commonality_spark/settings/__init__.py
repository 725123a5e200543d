"""Every setting, with its default and allowed values. Light to import."""

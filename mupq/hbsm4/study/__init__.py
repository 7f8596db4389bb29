"""A study: the measurements, tables and plots that one TOML file names."""

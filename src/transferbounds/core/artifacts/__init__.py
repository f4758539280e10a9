"""The only code that reads or writes result files."""

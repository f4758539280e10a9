"""The transferbounds command, one module to a subcommand."""

"""The `transferbounds` command. Each subcommand is a function whose signature gives its options."""

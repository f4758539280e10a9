"""How `certify` takes a user's table from its cells to its findings."""

"""Users' own tables: reading and writing their files, and what their cells mean."""

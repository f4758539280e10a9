"""Stage 5: tables in, figures out."""

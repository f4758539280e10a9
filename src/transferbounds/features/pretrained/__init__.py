"""Pretrained text and image models, through their makers' libraries."""

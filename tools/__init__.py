"""The writers of the manual's generated pages. They are not part of the package."""

"""The only code that reads or writes result files. Keys cover it by `layout.FORMAT` alone."""

from transferbounds.artifacts.files import load

__all__ = ["load"]

"""Convex transfer of feature structure and its stability: Liu, Yang and Tao."""

"""The batch, and one module for each linking step."""

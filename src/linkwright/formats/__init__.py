"""One module for each outside format: documents and gold labels in, results out."""

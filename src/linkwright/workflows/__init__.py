"""Download, build, train, add, link a corpus."""

"""Reading a corpus as a stream, finding targets in it, counting them and drawing a sample."""

"""Files to and from items and labels, a module a format. `reading` chooses among them."""

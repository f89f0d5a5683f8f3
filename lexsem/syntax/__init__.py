"""What spaCy tells us about a target: its role and head, or its frame and neighbours."""

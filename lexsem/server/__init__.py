"""What surrounds the pages: which studies are open, who gets in, and the card's routes."""

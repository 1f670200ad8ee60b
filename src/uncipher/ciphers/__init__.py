"""Keys, and enciphering and deciphering with them."""

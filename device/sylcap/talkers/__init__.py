"""Who is speaking: telling voices apart, enrolling them, and adapting to them."""

"""Results that can be handed to others: without local paths and secrets, and as a record without quoted text."""

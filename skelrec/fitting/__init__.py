"""Learning classes on a frozen encoder, without torch."""

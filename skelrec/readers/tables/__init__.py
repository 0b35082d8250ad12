"""Tables of joint positions."""

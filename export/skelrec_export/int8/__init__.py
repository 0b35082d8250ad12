"""The 8-bit form of an encoder, and the guard that keeps it as accurate as the float one."""

"""Synthetic motion beyond `skelrec.synthetic`: each script poses a `Puppet` anew each time."""

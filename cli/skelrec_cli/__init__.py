"""The `skelrec` command: parse options, call the library, print."""

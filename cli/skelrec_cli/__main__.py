"""`python -m skelrec_cli`, the form that `torchrun -m` needs."""

from skelrec_cli.app import main

if __name__ == "__main__":
    main()

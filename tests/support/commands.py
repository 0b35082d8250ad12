"""Running the command line inside the test's process."""

import pytest

from skelrec_cli.app import main


def run_skelrec(capsys, *arguments):
    """Return the exit status, standard output and standard error."""
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    return stopped.value.code, *capsys.readouterr()

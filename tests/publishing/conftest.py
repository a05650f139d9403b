import shutil
import subprocess
from zipfile import is_zipfile

import pytest


@pytest.fixture
def epubcheck(unavailable):
    """Fails the test if it finds anything in the file that it is given."""
    if not (program := shutil.which("epubcheck")):
        unavailable("needs epubcheck on the PATH")
    command = ["java", "-jar", program] if is_zipfile(program) else [program]  # Debian's is the jar

    def check(epub):
        ran = subprocess.run([*command, "--failonwarnings", epub], capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr

    return check

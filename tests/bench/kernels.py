"""The executor's inner loops, under Google Benchmark. Arguments go to it."""

import subprocess
import sys

from tests.support.paths import BUILD

if __name__ == "__main__":
    subprocess.run(["ninja", "-C", BUILD, "--quiet", "kernels"], check=True)
    sys.exit(subprocess.run([BUILD / "bin" / "kernels", *sys.argv[1:]]).returncode)

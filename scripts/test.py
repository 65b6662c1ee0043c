"""Sets dicetower up and runs its tests: `python scripts/test.py`. Arguments go to pytest.

`--quick` leaves out the tests that need a browser, video, real programs or installs.
"""

import os
import sys

from environment import ROOT, become, prepare

prepare("dev")
os.chdir(ROOT)
# More than the cores, since tests of real programs spend much of their time waiting.
workers = min((os.cpu_count() or 1) + 2, 6)
# The tests start Python hundreds of times, and each start would compile the project again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# The workers fill the cores, so these libraries' own threads would only spin.
os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
in_parallel = [f"--numprocesses={workers}", "--dist=loadfile", "--no-loadscope-reorder"]
become("-m", "pytest", *(in_parallel if set(sys.argv[1:]) <= {"--quick"} else []), *sys.argv[1:])

"""Times for `why` and `guard` in a real repository. It deletes Forge's caches there, and changes nothing else.

Run as `python -m benchmarks.repository_speed CLONE QUESTION PATH:LINE`.
"""

import compileall
import shutil
import sys
from pathlib import Path

import forge
from benchmarks.timing import FORGE, paired

if __name__ == "__main__":
    root, question, place = Path(sys.argv[1]).resolve(), *sys.argv[2:]
    compileall.compile_dir(Path(forge.__file__).parent, quiet=1)
    bare = paired(root, [sys.executable, str(Path(__file__).with_name("stock_whoosh.py"))], runs=3)
    first = paired(
        root, [FORGE, "why", question], lambda: shutil.rmtree(root / ".git/forge/cache", ignore_errors=True), runs=3
    )
    print(f"first why: {first.seconds:.1f} s, {first.seconds / bare.seconds:.2f} × stock Whoosh ({bare.seconds:.1f} s)")
    for name, command in {
        "why QUESTION": ["why", question],
        "guard TEXT": ["guard", question],
        "why PATH": ["why", place.rpartition(":")[0]],
        "why PATH:LINE": ["why", place],
    }.items():
        warm = paired(root, [FORGE, *command])
        print(f"{name}: {warm.seconds * 1000:.0f} ms, {warm.ratio:.1f} × floor")

"""How well ADR folders are read, against labels.

Usage: python benchmarks/adr_accuracy.py DATA [--options FILE] [--misses]

DATA holds a folder for each set and `truth.jsonl`, with one line a file:
`set`, `file`, `is_record`, `title`, `status`, `date`.

With `--options`, rejected options are measured instead. FILE has one line a record: `set`, `file`, `rejected`.
An option matches a label if either contains the other, ignoring case and punctuation.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

from forge.formats.adr import skip_reason
from forge.formats.markdown.document import Document
from forge.formats.nodes import read_node
from forge.model.folders import DEFAULT_FOLDERS
from forge.text.file import TextFile

MEASURES = ("is_record", "title", "status", "date")


def compare(data: Path, label: dict) -> dict[str, tuple[object, object]]:
    """Each measure's value as read and as labelled."""
    path = f"docs/adr/{label['file']}"
    document = Document(TextFile.decode((data / label["set"] / label["file"]).read_bytes()))
    pairs = {"is_record": (skip_reason(path, document) is None, label["is_record"])}
    if label["is_record"]:
        node = read_node(path, document, DEFAULT_FOLDERS)
        pairs |= {measure: (getattr(node, measure), label[measure]) for measure in MEASURES[1:]}
    return pairs


def same_option(one: str, other: str) -> bool:
    one, other = (re.sub(r"[\W_]+", "", text.casefold()) for text in (one, other))
    return bool(one and other) and (one in other or other in one)


def measure_options(data: Path, labels: Path, show_misses: bool) -> None:
    counts: Counter[str] = Counter()
    for label in map(json.loads, labels.read_text(encoding="utf-8").splitlines()):
        document = Document(TextFile.decode((data / label["set"] / label["file"]).read_bytes()))
        read = [found.option for found in read_node(f"docs/adr/{label['file']}", document, DEFAULT_FOLDERS).over]
        missed = [name for name in label["rejected"] if not any(same_option(name, other) for other in read)]
        false = [name for name in read if not any(same_option(name, other) for other in label["rejected"])]
        counts.update(labelled=len(label["rejected"]), missed=len(missed), reported=len(read), false=len(false))
        if show_misses and (missed or false):
            print(f"{label['set']}/{label['file']}: missed {missed}, false {false}")
    print(f"found {counts['labelled'] - counts['missed']} of {counts['labelled']} rejected options")
    print(f"false {counts['false']} of {counts['reported']} reported")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how well ADR folders are read.")
    parser.add_argument("data", type=Path, help="the folder with truth.jsonl")
    parser.add_argument("--misses", action="store_true", help="print each value that differs from its label")
    parser.add_argument("--options", type=Path, metavar="FILE", help="measure rejected options against these labels")
    arguments = parser.parse_args()
    if arguments.options:
        measure_options(arguments.data, arguments.options, arguments.misses)
        return
    scores = defaultdict(lambda: defaultdict(list))
    for line in (arguments.data / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        label = json.loads(line)
        for measure, (read, labelled) in compare(arguments.data, label).items():
            for name in (label["set"], "overall"):
                scores[name][measure].append(read == labelled)
            if arguments.misses and read != labelled:
                print(f"{label['set']}/{label['file']}: {measure} is {read!r}, labelled {labelled!r}")
    print(f"{'set':20}", *(f"{measure:>16}" for measure in MEASURES))
    for name in sorted(scores, key=lambda name: name == "overall"):
        hits = [scores[name][measure] for measure in MEASURES]
        print(f"{name:20}", *(f"{sum(h)}/{len(h)} {sum(h) / max(len(h), 1):6.1%}".rjust(16) for h in hits))


if __name__ == "__main__":
    main()

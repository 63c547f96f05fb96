"""What every job of the benchmark is given, and how detect is timed."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from common import DETECT, Document, make_bundle, write_json, write_lines

KERNELS = DETECT.parent / "benchmarks/time_kernels"


def quickest[Result](work: Callable[[], Result], seconds: float = 2.5) -> tuple[Result, float]:
    """The best of as many rounds as begin in that time."""
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def watch_memory(process: subprocess.Popen[bytes]) -> float:
    """Waits for it, and returns its peak in MB. A child's rusage would count this process's memory too."""
    peak = 0.0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2]
        peak = max(peak, int(status.split()[0]) / 1024 if status else 0)
        time.sleep(0.02)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak


@dataclass
class Setting:
    documents: list[Document]  # English, shuffled.
    corpora: dict[str, list[str]]
    threads: int
    work: Path  # Keeps converted models from run to run.
    scratch: Path

    def detect(self, *arguments: object) -> str:
        command = [DETECT, *arguments, "--threads", self.threads, "--device", "cpu", "--quiet"]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return done.stdout

    def score(self, model: object, texts: list[str], *options: str) -> tuple[list[float], float]:
        """The scores, and the seconds beyond those of a run on nothing: the peers are timed once loaded."""

        def run(some: list[str]) -> tuple[str, float]:
            file = write_lines(self.scratch / "texts.jsonl", [{"text": text} for text in some])
            return quickest(lambda: self.detect("score", "--model", model, file, *options))

        rows, seconds = run(texts)
        return [json.loads(row)["score"] for row in rows.splitlines()], seconds - run([""])[1]

    def bundle(self, kind: str, base: str, **options: Any) -> Path:
        folder = self.work / f"{kind}-{base.replace('/', '-')}"
        return (
            folder / "bundle"
            if (folder / "bundle").exists()
            else make_bundle(folder, kind, base=base, **options)
        )

    def labelled(self, *sizes: int) -> list[list[Document]]:
        """Parts of those sizes, which have the classes in turn."""
        unique = {d["text"]: d for d in self.documents if 50 <= len(d["text"].split()) <= 600}.values()
        classes = [[d["text"] for d in unique if d["label"] == label] for label in ("human", "machine")]
        stream = (
            {"text": text, "label": label}
            for pair in zip(*classes, strict=False)
            for label, text in enumerate(pair)
        )
        return [[next(stream) for _ in range(size)] for size in sizes]

    def train(self, kind: str, options: Document, *parts: list[Document]) -> tuple[Path, float]:
        """The whole command, which also validates, calibrates and saves."""
        rows = [
            d | {"split": split}
            for split, part in zip(("train", "validation"), parts, strict=True)
            for d in part
        ]
        data = {"paths": [str(write_lines(self.scratch / "labelled.jsonl", rows))]}
        config = {"kind": kind, "preprocessing": {"normalize": False}, "data": data, "options": options}
        write_json(self.scratch / "config.json", config | {"thresholds": {"fpr": 0.5}})
        out = self.scratch / kind
        return out, quickest(partial(self.detect, "train", self.scratch / "config.json", "--out", out))[1]

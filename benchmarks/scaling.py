"""Each command's time and peak memory on short synthetic documents, and on ten times as many."""

import json
import random
import subprocess
import time
from pathlib import Path

from common import DETECT, ROOT
from setting import Setting, watch_memory

SVM = ROOT / "configs/tfidf_svm.json"
STREAMING = 100_000
HOLDING = 10_000  # These keep their data in memory.
COMMANDS = [
    ("train", HOLDING, f"train {SVM} --data DATA --out svm"),
    ("score", STREAMING, "score --model svm --resume --out scores.jsonl DATA"),
    ("perturb", STREAMING, "perturb --attack case-swap --out variants.jsonl DATA"),
    ("data convert", STREAMING, "data convert --out converted.jsonl DATA"),
    ("data clean", HOLDING, "data clean --set min_words=5 --out clean.jsonl DATA"),
    ("data split", HOLDING, "data split --out splits-SIZE DATA"),
    ("data audit", HOLDING, "data audit DATA"),
    ("eval", HOLDING, "eval --allow-fitted --model svm FRESH"),
    ("fuse", HOLDING, "fuse --data FRESH --out fused svm svm"),
    ("calibrate", HOLDING, "calibrate --model svm --out calibrated FRESH"),
]


def write_texts(file: Path, words: list[str], count: int, seed: int) -> Path:
    """The second class draws from fewer words."""
    generator = random.Random(seed)
    if not file.exists():
        with file.open("w") as out:
            for i in range(count):
                text = " ".join(generator.choices(words[:3000] if i % 2 else words, k=20)) + "."
                print(json.dumps({"id": i, "text": text, "label": i % 2}), file=out)
    return file


def race(setting: Setting) -> None:
    words = " ".join(document["text"] for document in setting.documents[:100]).split()
    print(f"\n{'':14}{'documents':>10}{'seconds':>9}{'MB':>6}   ten times as many")
    for name, count, command in COMMANDS:
        cells = ""
        for size in (count, 10 * count):
            seed = int("FRESH" in command)
            file = write_texts(setting.scratch / f"{size}-{seed}.jsonl", words, size, seed)
            arguments = [
                file if word in ("DATA", "FRESH") else word
                for word in command.replace("SIZE", str(size)).split()
            ]
            start = time.perf_counter()
            peak = watch_memory(
                subprocess.Popen(
                    [DETECT, *arguments, "--quiet"], cwd=setting.scratch, stdout=subprocess.DEVNULL
                )
            )
            cells += f"{time.perf_counter() - start:9.1f}{peak:6.0f}"
        print(f"{name:14}{count:10}{cells}", flush=True)

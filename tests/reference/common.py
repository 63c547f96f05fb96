"""What the reference scripts and the benchmark share."""

import gzip
import json
import random
import subprocess
from pathlib import Path
from typing import Any

import torch

ROOT = Path(__file__).resolve().parents[2]
DETECT = ROOT / "build/detect"

Document = dict[str, Any]


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, separators=(",", ":")) + "\n")


def write_lines(path: Path, documents: list[Document]) -> Path:
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path


def read_shuffled(data: Path) -> list[Document]:
    documents: list[Document] = []
    for path in sorted(data.glob("*.jsonl.gz")) if data.is_dir() else [data]:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            documents += map(json.loads, file)
    random.Random(1).shuffle(documents)
    return documents


def run_lines(*command: object, given: str = "") -> list[Any]:
    done = subprocess.run(list(map(str, command)), input=given, stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def make_bundle(folder: Path, kind: str, **options: Any) -> Path:
    """A bundle around published weights that reads raw text. An encoder gets one step, and so a head."""
    folder.mkdir(parents=True, exist_ok=True)
    texts = [
        {
            "text": f"This is text number {i}, which has just enough words in it for one span to be masked.",
            "label": i % 2,
            "split": "train" if i < 2 else "validation",
        }
        for i in range(4)
    ]
    if kind == "encoder":
        options |= {"epochs": 1, "quantize": False}
    data = {"paths": [str(write_lines(folder / "data.jsonl", texts))]}
    config = {"kind": kind, "preprocessing": {"normalize": False}, "data": data, "options": options}
    write_json(folder / "config.json", config | {"calibration": "none", "thresholds": {"fpr": 0.99}})
    run_lines(DETECT, "train", folder / "config.json", "--out", folder / "bundle", "--quiet")
    return folder / "bundle"


@torch.no_grad()
def token_statistics(model: Any, ids: list[int]) -> torch.Tensor:
    """For each token but the first: log-probability, rank, and the mean and variance of log-probability."""
    logs = model(torch.tensor([ids])).logits[0, :-1].double().log_softmax(-1)
    chosen = logs.gather(1, torch.tensor(ids[1:])[:, None])
    mean = (logs.exp() * logs).sum(1)
    variance = (logs.exp() * (logs - mean[:, None]) ** 2).sum(1)
    return torch.stack([chosen[:, 0], (logs > chosen).sum(1) + 1, mean, variance], 1)


def one_pass_statistics(tokens: torch.Tensor) -> dict[str, float]:
    chosen, rank, mean, variance = tokens.T
    values = {
        "fast_detectgpt": (chosen.sum() - mean.sum()) / variance.sum().sqrt(),
        "likelihood": chosen.mean(),
        "entropy": mean.mean(),
        "rank": -rank.mean(),
        "log_rank": -rank.log().mean(),
        "lrr": -chosen.sum() / rank.log().sum(),
    } | {f"gltr_{top}": (rank <= top).double().mean() for top in (10, 100, 1000)}
    return {name: value.item() for name, value in values.items()}

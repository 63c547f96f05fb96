"""Times detect and its peers in turn, on the same weights, documents and threads."""

import argparse
import os
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import detectgpt
import fitting
import networks
import scaling
import shipped
import torch
from common import Document, read_shuffled
from setting import Setting

JOBS: dict[str, Callable[[Setting], None]] = {
    "roberta": partial(networks.race, base=networks.ROBERTA),
    "minilm": partial(networks.race, base=networks.MINILM),
    "gpt2": partial(networks.race, base=networks.GPT2),
    "detectgpt": detectgpt.race,
    "fine-tuning": fitting.race_fine_tuning,
    "classical": fitting.race_classical,
    "shipped": shipped.race,
    "scaling": scaling.race,
}


def draw(documents: list[Document], least: int, most: int, words: int) -> list[str]:
    """Texts of so many words each, and about `words` in all."""
    texts = []
    for document in documents:
        if words > 0 and least <= (size := len(document["text"].split())) <= most:
            texts.append(document["text"])
            words -= size
    if words > 0:
        raise SystemExit(f"too few texts have {least} to {most} words; give more data")
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument(
        "data", type=Path, help="a folder of labelled .jsonl.gz files, with essays and long documents"
    )
    parser.add_argument("tweets", type=Path, help="a .jsonl.gz file")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--words", type=int, default=6000, help="of each of the three kinds of text")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--work", type=Path, required=True, help="where the peers' converted models are kept")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    documents = [
        document for document in read_shuffled(arguments.data) if document.get("language", "en") == "en"
    ]
    corpora = {
        "tweets": draw(read_shuffled(arguments.tweets), 5, 60, arguments.words),
        "essays": draw(documents, 150, 600, arguments.words),
        "long": draw(documents, 1500, 4000, arguments.words),
    }
    peers = ("torch", "transformers", "onnxruntime", "openvino", "ctranslate2", "scikit-learn")
    print(f"{arguments.threads} threads; " + ", ".join(f"{name} {version(name)}" for name in peers))
    print(", ".join(f"{name}: {len(texts)} texts" for name, texts in corpora.items()), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for job in arguments.jobs:
            JOBS[job](Setting(documents, corpora, arguments.threads, arguments.work, Path(scratch)))


if __name__ == "__main__":
    main()

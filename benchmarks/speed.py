"""Times `detect score` against batched, length-sorted PyTorch on the same weights, documents and threads.

    scripts/reference benchmarks/speed.py FOLDER_OF_JSONL_GZ

detect is timed as a whole process, start-up and loading included. PyTorch is timed from tokenizing on.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from common import DETECT, make_bundle, read_shuffled, write_lines
from scipy.stats import spearmanr
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

ROBERTA = "FacebookAI/roberta-base"
GPT2 = "openai-community/gpt2"
MAX_TOKENS = 512
BATCH_TOKENS = 2048


def run_detect(model: object, data: Path, threads: int) -> tuple[list[float], float, float]:
    """Returns the scores, the seconds and the peak memory in MB."""
    command = [
        str(DETECT),
        "score",
        "--model",
        str(model),
        "--threads",
        str(threads),
        "--device",
        "cpu",
        str(data),
    ]
    start = time.perf_counter()
    peak = 0.0
    scores = []
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            scores.append(json.loads(line)["score"])
            # A child's rusage would count this process's memory too.
            status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2]
            peak = max(peak, int(status.split()[0]) / 1024 if status else 0)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return scores, time.perf_counter() - start, peak


def classify(model: Any, batch: Any) -> list[float]:
    return model(**batch).logits[:, 0].tolist()


def fast_detectgpt(model: Any, batch: Any) -> list[float]:
    scores = []
    outputs = model(**batch, use_cache=False).logits
    for logits, ids, length in zip(outputs, batch.input_ids, batch.attention_mask.sum(1), strict=True):
        logs = logits[: length - 1].float().log_softmax(-1)
        weighted = logs.exp() * logs
        mean = weighted.sum(1)
        variance = (weighted * logs).sum(1) - mean**2
        scores.append(
            ((logs.gather(1, ids[1:length, None]).sum() - mean.sum()) / variance.sum().sqrt()).item()
        )
    return scores


@torch.inference_mode()
def run_pytorch(
    score: Callable, model: Any, tokenizer: Any, texts: list[str], bf16: bool
) -> tuple[list[float], float]:
    start = time.perf_counter()
    encoded = tokenizer(texts).input_ids
    waiting = sorted(range(len(texts)), key=lambda i: -len(encoded[i]))
    scores: dict[int, float] = {}
    while waiting:
        count = BATCH_TOKENS // len(encoded[waiting[0]])
        chosen, waiting = waiting[:count], waiting[count:]
        batch = tokenizer.pad({"input_ids": [encoded[i] for i in chosen]}, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16, bf16):
            scores |= zip(chosen, score(model, batch), strict=True)
    return [scores[i] for i in range(len(texts))], time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, default=100)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--bf16", action="store_true", help="also time PyTorch in bf16, for processors that have it"
    )
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    tokenizers = {name: AutoTokenizer.from_pretrained(name) for name in (ROBERTA, GPT2)}
    tokenizers[GPT2].pad_token = tokenizers[GPT2].eos_token
    # Texts that fit one window, so that both sides read the same tokens.
    texts = [document["text"] for document in read_shuffled(arguments.data)[: 10 * arguments.documents]]
    sizes = map(len, tokenizers[ROBERTA](texts, verbose=False).input_ids)
    fitting = [(text, size) for text, size in zip(texts, sizes, strict=True) if 64 <= size <= MAX_TOKENS][
        : arguments.documents
    ]
    texts, tokens = [text for text, _ in fitting], sum(size for _, size in fitting)
    print(
        f"{len(texts)} documents, {tokens} tokens, {arguments.threads} threads, PyTorch {torch.__version__}"
    )

    with tempfile.TemporaryDirectory() as folder:
        data = write_lines(Path(folder) / "texts.jsonl", [{"text": text} for text in texts])
        encoder = make_bundle(Path(folder) / "encoder", "encoder", base=ROBERTA)
        curvature = make_bundle(Path(folder) / "curvature", "curvature", base=GPT2)
        for name, bundle, score, model in (
            (ROBERTA, encoder, classify, AutoModelForSequenceClassification.from_pretrained(encoder)),
            (GPT2, curvature, fast_detectgpt, AutoModelForCausalLM.from_pretrained(GPT2)),
        ):
            ours, seconds, _ = run_detect(bundle, data, arguments.threads)
            print(f"{name}: detect {tokens / seconds:.0f} tokens/s")
            for bf16 in (False, True)[: 1 + arguments.bf16]:
                run_pytorch(score, model, tokenizers[name], texts[:2], bf16)
                theirs, peer_seconds = run_pytorch(score, model, tokenizers[name], texts, bf16)
                print(
                    f"  PyTorch {'bf16' if bf16 else 'fp32'} {tokens / peer_seconds:.0f} tokens/s: detect is "
                    f"{peer_seconds / seconds:.2f}x; Spearman {spearmanr(ours, theirs).statistic:.4f}",
                    flush=True,
                )
        for shipped in ("default", "lite"):
            _, seconds, peak = run_detect(shipped, data, arguments.threads)
            print(f"{shipped}: {len(texts) / seconds:.1f} documents/s, peak memory {peak:.0f} MB")


if __name__ == "__main__":
    main()

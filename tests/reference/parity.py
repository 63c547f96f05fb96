"""Compares detect with Hugging Face on published weights and real text, and int8 with fp32.

scripts/reference tests/reference/parity.py POOL [tokens] [logits] [t5] [fidelity]
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
from common import (
    DETECT,
    ROOT,
    Document,
    make_bundle,
    read_shuffled,
    run_lines,
    token_statistics,
    write_lines,
)
from huggingface_hub import hf_hub_download
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from tokenizers import Tokenizer
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

PROBE = ROOT / "build/tests/reference/probe"
LANGUAGE_MODELS = ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"]
PUBLISHED = "openai-community/roberta-base-openai-detector"
ENCODERS = [
    "google-bert/bert-base-cased",
    "sentence-transformers/all-MiniLM-L12-v2",
    "intfloat/e5-small-v2",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "distilbert/distilbert-base-uncased",
    "answerdotai/ModernBERT-base",
    "facebook/bart-base",
]

Findings = Iterator[tuple[bool, str]]


def probe(what: str, model: str, texts: list[str]) -> list:
    folder = Path(hf_hub_download(model, "tokenizer.json")).parent
    return run_lines(PROBE, what, folder, given="".join(json.dumps(text) + "\n" for text in texts))


def tokens(pool: list[Document], _scratch: Path) -> Findings:
    english = [document["text"] for document in pool if document["language"] == "en"]
    others = [document["text"] for document in pool if document["language"] not in ("en", "vi")]
    vietnamese = [document["text"] for document in pool if document["language"] == "vi"]
    texts = english[:1200] + others[:600] + vietnamese[:200]
    for model in ENCODERS + LANGUAGE_MODELS:
        # transformers 5 replaces the steps that SmolLM2's own file has.
        own = Tokenizer.from_pretrained(model).encode_batch(texts) if model in LANGUAGE_MODELS else None
        expected = (
            [e.ids for e in own]
            if own
            else AutoTokenizer.from_pretrained(model)(texts, verbose=False).input_ids
        )
        equal = sum(ours == theirs for ours, theirs in zip(probe("ids", model, texts), expected, strict=True))
        yield equal == len(texts), f"{model}: the ids of {equal} of {len(texts)} texts are equal"


@torch.no_grad()
def logits(pool: list[Document], scratch: Path) -> Findings:
    texts = [
        document["text"][:size] for document, size in zip(pool, (40, 150, 300, 500, 700, 900), strict=False)
    ]
    data = write_lines(scratch / "texts.jsonl", [{"text": text} for text in texts])
    for number, name in enumerate(ENCODERS):
        bundle = make_bundle(scratch / str(number), "encoder", base=name, truncate=True)
        model, tokenizer = (
            AutoModelForSequenceClassification.from_pretrained(bundle),
            AutoTokenizer.from_pretrained(name),
        )
        expected = model(**tokenizer(texts, padding=True, truncation=True, return_tensors="pt")).logits[:, 0]
        rows = run_lines(DETECT, "score", "--model", bundle, "--precision", "fp32", data)
        gap = (torch.tensor([row["score"] for row in rows]) - expected).abs().max()
        yield (
            gap <= 1e-3,
            f"{name}: logits that span {expected.max() - expected.min():.3f} differ by {gap:.1e}",
        )
    model = AutoModelForSequenceClassification.from_pretrained(PUBLISHED)
    both = model(**AutoTokenizer.from_pretrained(PUBLISHED)(texts, padding=True, return_tensors="pt")).logits
    rows = run_lines(DETECT, "score", "--model", PUBLISHED, "--precision", "fp32", data)
    gap = (torch.tensor([row["score"] for row in rows]) - (both[:, 0] - both[:, 1])).abs().max()
    yield gap <= 1e-3, f"{PUBLISHED}: log-odds differ by {gap:.1e}"
    for name in LANGUAGE_MODELS:
        model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        sequences = AutoTokenizer.from_pretrained(name)(texts).input_ids
        expected = torch.cat([token_statistics(model, ids) for ids in sequences])
        gaps = (torch.cat(list(map(torch.tensor, probe("statistics", name, texts)))) - expected).abs().amax(0)
        yield (
            gaps[[0, 2]].max() <= 1e-3,
            f"{name}: log-probabilities differ by {gaps[0]:.1e}, entropies by {gaps[2]:.1e}",
        )


@torch.no_grad()
def t5(pool: list[Document], _scratch: Path) -> Findings:
    """Every twelfth word and the next are masked. The first text only warms int8 up."""
    texts = []
    for document in [d for d in pool if d["language"] == "en"][:11]:
        words = document["text"].split()[:120]
        starts = list(enumerate(range(5, len(words) - 2, 12)))
        answer = " ".join(f"<extra_id_{i}> {words[start]} {words[start + 1]}" for i, start in starts)
        for i, start in reversed(starts):
            words[start : start + 2] = [f"<extra_id_{i}>"]
        texts += [" ".join(words), answer]
    for name in ("google-t5/t5-small", "google/flan-t5-small"):
        model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(name), Tokenizer.from_pretrained(name)
        some = [document["text"] for document in pool[:2000]]
        equal = sum(
            ours == theirs.ids
            for ours, theirs in zip(probe("ids", name, some), tokenizer.encode_batch(some), strict=True)
        )
        yield equal == len(some), f"{name}: the ids of {equal} of {len(some)} texts are equal"
        ids = [torch.tensor([tokenizer.encode(text).ids]) for text in texts[2:]]
        expected = torch.cat(
            [
                model(given, labels=wanted).logits[0].log_softmax(-1).gather(1, wanted.T)[:, 0]
                for given, wanted in zip(ids[::2], ids[1::2], strict=True)
            ]
        )
        exact, quick = (
            (torch.cat(list(map(torch.tensor, probe(precision, name, texts)))) - expected).abs()
            for precision in ("fp32", "int8")
        )
        yield exact.max() <= 1e-3, f"{name}: fp32 log-probabilities differ by at most {exact.max():.1e}"
        yield (
            quick.mean() <= 0.2,
            f"{name}: int8 ones, which average {expected.mean():.2f}, by {quick.mean():.3f} on average",
        )


def fidelity(pool: list[Document], scratch: Path) -> Findings:
    usable = [
        d
        for d in pool
        if d["language"] == "en" and d["label"] != "mixed" and 60 <= len(d["text"].split()) <= 200
    ]
    documents = [
        d for label in ("human", "machine") for d in [d for d in usable if d["label"] == label][:100]
    ]
    data = write_lines(scratch / "fidelity.jsonl", documents)
    score = (DETECT, "score", "--all-members", data, "--precision")
    exact = run_lines(*score, "fp32")
    kept = [i for i, row in enumerate(exact) if row["status"] == "ok"]
    machine = [documents[i]["label"] == "machine" for i in kept]
    for instructions in ("ALL", "AVX2"):
        quick = run_lines("env", f"ONEDNN_MAX_CPU_ISA={instructions}", *score, "int8")
        for name in [*exact[kept[0]]["branches"], "fused"]:
            before, after = (
                [rows[i]["branches"].get(name, rows[i])["score"] for i in kept] for rows in (exact, quick)
            )
            spearman = spearmanr(before, after).statistic
            moved = roc_auc_score(machine, after) - roc_auc_score(machine, before)
            yield (
                spearman >= 0.99 and abs(moved) <= 0.003,
                f"{name}, {instructions}: Spearman {spearman:.4f}, AUROC {moved:+.4f} on {len(kept)} texts",
            )


def main() -> int:
    checks = {check.__name__: check for check in (tokens, logits, t5, fidelity)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", type=Path, help="a folder of .jsonl.gz files with text, label and language")
    parser.add_argument("checks", nargs="*", choices=list(checks))
    arguments = parser.parse_args()
    pool = read_shuffled(arguments.pool)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.checks or checks:
            for holds, finding in checks[name](pool, Path(scratch)):
                print("ok    " if holds else "FAILED", finding, flush=True)
                failures += not holds
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

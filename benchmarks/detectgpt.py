"""DetectGPT: detect against a batched transformers version, with the same models and k."""

import random
import re
import time
from typing import Any

import numpy as np
import torch
from networks import GPT2, Peer
from runtimes import Logits, with_linear_layers
from scipy.stats import spearmanr
from setting import Setting
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

K = 20
T5 = "google-t5/t5-small"
SENTINEL = re.compile(r"<extra_id_\d+>")


def mask(text: str, generator: random.Random) -> tuple[str, int]:
    words = text.split()
    spans = int(0.3 * len(words) / 4)
    for i, place in enumerate(sorted(generator.sample(range(len(words) + 1 - 2 * spans), spans))):
        words[place + i : place + i + 2] = [f"<extra_id_{i}>"]
    return " ".join(words), spans


@torch.inference_mode()
def perturb(model: Any, tokenizer: Any, text: str, k: int, generator: random.Random) -> list[str]:
    """One batch a document, which needs no padding to speak of, and stops at its last mark."""
    variants: list[str] = []
    for _ in range(10):  # As many attempts as detect makes.
        if len(variants) == k:
            break
        masked, spans = zip(*(mask(text, generator) for _ in range(k - len(variants))), strict=True)
        stops = [tokenizer.eos_token_id, tokenizer.convert_tokens_to_ids(f"<extra_id_{spans[0]}>")]
        outputs = model.generate(
            **tokenizer(list(masked), padding=True, return_tensors="pt"),
            do_sample=True,
            top_k=0,
            max_new_tokens=12 * (spans[0] + 1),
            eos_token_id=stops,
        )
        for given, output in zip(masked, tokenizer.batch_decode(outputs), strict=True):
            fills = SENTINEL.split(re.sub("<pad>|</s>", "", output))[1:]
            if len(fills) >= spans[0]:
                parts = SENTINEL.split(given)
                variants.append(
                    "".join(part + fill.strip() for part, fill in zip(parts[:-1], fills, strict=False))
                    + parts[-1]
                )
    return variants + [text] * (k - len(variants))


def likelihood(logits: torch.Tensor, ids: list[int]) -> list[float]:
    loss = torch.nn.functional.cross_entropy(
        logits[: len(ids) - 1].float(), torch.tensor(ids[1:]), reduction="sum"
    )
    return [-loss.item(), len(ids) - 1]


def in_precision(model: Any, precision: str) -> Any:
    model.config.use_cache = model.config.is_encoder_decoder
    if precision == "bf16":
        return model.bfloat16()
    return torch.ao.quantization.quantize_dynamic(with_linear_layers(model), {torch.nn.Linear}, inplace=True)


def run_transformers(texts: list[str], precision: str) -> tuple[list[float], float]:
    filler = in_precision(AutoModelForSeq2SeqLM.from_pretrained(T5), precision)
    tokenizer = AutoTokenizer.from_pretrained(T5)
    scorer = Logits(in_precision(AutoModelForCausalLM.from_pretrained(GPT2), precision))
    peer = Peer(scorer, AutoTokenizer.from_pretrained(GPT2), causal=True, batch_tokens=1024)
    generator = random.Random(1)
    start = time.perf_counter()
    everything = [one for text in texts for one in (text, *perturb(filler, tokenizer, text, K, generator))]
    sums, counts = peer.sums(everything, likelihood).T
    values = np.reshape(sums / counts, (len(texts), K + 1))
    return list((values[:, 0] - values[:, 1:].mean(1)) / values[:, 1:].std(1)), time.perf_counter() - start


def race(setting: Setting) -> None:
    # Texts that fit one chunk, so that both sides do the same work.
    texts = [d["text"] for d in setting.documents if 80 <= len(d["text"].split()) <= 200][:6]
    ours, seconds = setting.score(setting.bundle("detectgpt", GPT2, k=K, mask={"base": T5}), texts)
    words = np.mean([len(text.split()) for text in texts])
    print(f"\nDetectGPT, k = {K}: seconds a document, on {len(texts)} of {words:.0f} words on average")
    print(f"{'detect int8':20}{seconds / len(texts):6.2f}", flush=True)
    for precision in ("int8", "bf16")[: 1 + torch.ops.mkldnn._is_mkldnn_bf16_supported()]:
        theirs, peer_seconds = run_transformers(texts, precision)
        print(
            f"{'transformers ' + precision:20}{peer_seconds / len(texts):6.2f}{peer_seconds / seconds:6.2f}x"
            f"   Spearman with detect {spearmanr(ours, theirs).statistic:.2f}, from other samples",
            flush=True,
        )

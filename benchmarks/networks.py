"""Encoder scoring and one-pass scores: detect against four runtimes, on the same weights and windows."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from runtimes import Forward, Runtimes
from scipy.stats import spearmanr
from setting import KERNELS, Setting, quickest
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

ROBERTA = "openai-community/roberta-base-openai-detector"
MINILM = "sentence-transformers/all-MiniLM-L12-v2"
GPT2 = "openai-community/gpt2"
WINDOW = 512

Reduce = Callable[[torch.Tensor, list[int]], list[float]]  # From one sequence's logits and ids.


def machine_logit(logits: torch.Tensor, _: list[int]) -> list[float]:
    """OpenAI's detector has machine first."""
    return [(logits[0] - logits[1:].sum()).item(), 1]


def curvature_sums(logits: torch.Tensor, ids: list[int]) -> list[float]:
    lead = variance = 0.0
    for rows, targets in zip(
        logits[: len(ids) - 1].split(16), torch.tensor(ids[1:]).split(16), strict=True
    ):  # In cache.
        logs = rows.float().log_softmax(-1)
        weighted = logs.exp().mul_(logs)
        mean = weighted.sum(1)
        lead += (logs.gather(1, targets[:, None]).sum() - mean.sum()).item()
        variance += (weighted.mul_(logs).sum(1) - mean**2).sum().item()
    return [lead, variance]


@dataclass
class Peer:
    forward: Forward
    tokenizer: Any
    causal: bool
    workers: int = 1
    batch_tokens: int = 2048

    def windows(self, ids: list[int]) -> list[list[int]]:
        """As detect cuts them: the fewest that fit, of even length."""
        opening, closing, ids = ([], [], ids) if self.causal else (ids[:1], ids[-1:], ids[1:-1])
        overlap = int(self.causal)
        fresh = len(ids) - overlap
        count = max(1, -(-fresh // (WINDOW - 2 * len(opening) - overlap)))
        return [
            opening + ids[fresh * i // count : fresh * (i + 1) // count + overlap] + closing
            for i in range(count)
        ]

    def sums(self, texts: list[str], reduce: Reduce) -> np.ndarray:
        """Each text's two sums over its windows, which run in length-sorted batches."""
        encoded = self.tokenizer(texts, verbose=False).input_ids
        waiting = [(text, window) for text, ids in enumerate(encoded) for window in self.windows(ids)]
        waiting.sort(key=lambda item: -len(item[1]))
        batches = []
        while waiting:
            count = max(1, self.batch_tokens // len(waiting[0][1]))
            batches.append(waiting[:count])
            del waiting[:count]

        @torch.inference_mode()
        def run(batch: list[tuple[int, list[int]]]) -> list[list[float]]:
            rows = [torch.tensor(window) for _, window in batch]
            ids = torch.nn.utils.rnn.pad_sequence(rows, True, self.tokenizer.pad_token_id or 0)
            mask = torch.nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], True)
            return [
                reduce(logits, window)
                for logits, (_, window) in zip(self.forward(ids, mask), batch, strict=True)
            ]

        threads = torch.get_num_threads()
        with ThreadPoolExecutor(self.workers, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            found = list((pool.map if self.workers > 1 else map)(run, batches))
        torch.set_num_threads(threads)
        totals = np.zeros((len(texts), 2))
        for batch, pairs in zip(batches, found, strict=True):
            np.add.at(totals, [text for text, _ in batch], pairs)
        return totals

    def scores(self, texts: list[str]) -> list[float]:
        first, second = self.sums(texts, curvature_sums if self.causal else machine_logit).T
        return list(first / (np.sqrt(second) if self.causal else second))


def briefly_trained(setting: Setting, base: str) -> Path:
    """A random head's scores would differ by less than any runtime's rounding."""
    folder = setting.work / "trained" / base
    if not folder.exists():
        options = {
            "base": base,
            "epochs": 1,
            "learning_rate": 2e-4,
            "max_tokens": 64,
            "truncate": True,
            "quantize": False,
        }
        start = setting.train("encoder", options, *setting.labelled(640, 16))[0]
        shutil.copytree(start, folder, ignore=shutil.ignore_patterns("manifest.json"))
    return folder


class Contest:
    def __init__(self, setting: Setting, base: str) -> None:
        self.setting, self.causal = setting, base == GPT2
        self.ours: object = base
        if base != ROBERTA:
            self.ours = setting.bundle("curvature", base) if self.causal else briefly_trained(setting, base)
        source = str(self.ours) if base == MINILM else base  # It has no head of its own.
        self.model = (
            AutoModelForCausalLM if self.causal else AutoModelForSequenceClassification
        ).from_pretrained(source)
        self.tokenizer = AutoTokenizer.from_pretrained(base)
        texts = [document["text"] for document in setting.documents[-24:]]
        examples = self.tokenizer(texts, truncation=True, max_length=128).input_ids
        self.runtimes = Runtimes(
            self.model, base, setting.work / base.replace("/", "-"), examples, setting.threads
        )
        if base == MINILM and not (self.runtimes.folder / "source").exists():
            for part in (self.model.base_model, self.tokenizer):
                part.save_pretrained(self.runtimes.folder / "source")
        if base == MINILM:
            self.runtimes.source = str(self.runtimes.folder / "source")

    def at_its_best(self, load: Callable[[int], Forward], workers: set[int]) -> Peer:
        """It tries small and large batches, and a batch for each thread, on a few essays."""
        trial = self.setting.corpora["essays"][: max(6, 2 * self.setting.threads)]
        timed = []
        for count in workers:
            forward = load(count)
            for batch_tokens in (600,) if count > 1 else (600, 2048):
                peer = Peer(forward, self.tokenizer, self.causal, count, batch_tokens)
                peer.scores(trial[:count])
                timed.append((quickest(partial(peer.scores, trial), 0.5)[1], peer))
        return min(timed, key=lambda pair: pair[0])[1]

    def peers(self) -> Iterator[tuple[str, Peer]]:
        either = {1, self.setting.threads}
        yield "PyTorch int8", self.at_its_best(lambda _: self.runtimes.pytorch("int8"), {1})
        if torch.ops.mkldnn._is_mkldnn_bf16_supported():
            yield "PyTorch bf16", self.at_its_best(lambda _: self.runtimes.pytorch("bf16"), {1})
        yield "ONNX Runtime int8", self.at_its_best(self.runtimes.onnx_runtime, either)
        yield "OpenVINO int8", self.at_its_best(self.runtimes.openvino, either)
        yield "CTranslate2 int8", self.at_its_best(self.runtimes.ctranslate2, either)

    def operations_per_token(self) -> int:
        """In the products with weights."""
        config = self.model.config
        head = config.vocab_size * config.hidden_size if self.causal else 0
        # A classifier's last layer needs only its first token beyond the queries, keys and values.
        return 2 * (
            head + (12 * config.num_hidden_layers - (0 if self.causal else 9)) * config.hidden_size**2
        )


def product_limit(threads: int) -> float:
    return float(
        subprocess.check_output([KERNELS, "product"], env=os.environ | {"OMP_NUM_THREADS": str(threads)})
    )


def race(setting: Setting, base: str) -> None:
    contest = Contest(setting, base)
    corpora = setting.corpora
    tokens = {
        name: sum(map(len, contest.tokenizer(texts, verbose=False).input_ids))
        for name, texts in corpora.items()
    }
    checked = corpora["tweets"][:60] + corpora["essays"][:10]
    exact = Peer(
        contest.runtimes.pytorch("fp32"), contest.tokenizer, contest.causal, batch_tokens=600
    ).scores(checked)
    print(f"\n{base}: tokens a second, and detect's ratio to them")
    print(f"{'':20}" + "".join(f"{name:>18}" for name in corpora) + "   Spearman with fp32")

    def show(name: str, found: dict[str, tuple[list[float], float]]) -> None:
        cells = (
            f"{tokens[key] / seconds:11.0f}{seconds / ours[key][1]:6.2f}x"
            for key, (_, seconds) in found.items()
        )
        fidelity = spearmanr(found["tweets"][0][:60] + found["essays"][0][:10], exact).statistic
        print(f"{name:20}{''.join(cells)}{fidelity:10.4f}", flush=True)

    # Ours gets the texts several times over, or the noise of its start-up would show.
    repeated = {name: setting.score(contest.ours, texts * 3) for name, texts in corpora.items()}
    ours = {name: (scores, seconds / 3) for name, (scores, seconds) in repeated.items()}
    show("detect int8", ours)
    for name, peer in contest.peers():
        found = {key: quickest(partial(peer.scores, texts), 1.5) for key, texts in corpora.items()}
        show(name, found)
    limit = product_limit(setting.threads)
    shares = (
        tokens[key] * contest.operations_per_token() / seconds / limit for key, (_, seconds) in ours.items()
    )
    cells = "".join(f"{share:18.0%}" for share in shares)
    print(f"{'Share of the limit':20}{cells}   of {limit / 1e9:.0f} GOP/s")

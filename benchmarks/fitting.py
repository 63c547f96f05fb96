"""Fine-tuning against PyTorch, and the classical parts against scikit-learn."""

import json
import os
import random
import subprocess
import time
from functools import partial
from typing import Any

import numpy as np
import torch
from common import Document
from networks import MINILM
from setting import KERNELS, Setting, quickest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup


def column(documents: list[Document], key: str) -> list[Any]:
    return [document[key] for document in documents]


def fine_tune_in_pytorch(
    options: Document, texts: list[Document], test: list[Document]
) -> tuple[list[float], float]:
    """Batches of like length, bf16 where the processor has it, and the fused optimiser."""
    torch.manual_seed(1)
    tokenizer = AutoTokenizer.from_pretrained(MINILM)
    model = AutoModelForSequenceClassification.from_pretrained(
        MINILM, num_labels=1, attention_probs_dropout_prob=0, hidden_dropout_prob=options["dropout"]
    )
    autocast = partial(torch.autocast, "cpu", torch.bfloat16, torch.ops.mkldnn._is_mkldnn_bf16_supported())

    def logits(batch: list[Document]) -> torch.Tensor:
        inputs = tokenizer(
            column(batch, "text"),
            truncation=True,
            max_length=options["max_tokens"],
            padding=True,
            pad_to_multiple_of=16,
            return_tensors="pt",
        )
        with autocast():
            return model(**inputs).logits[:, 0].float()

    start = time.perf_counter()
    texts, size = sorted(texts, key=lambda document: len(document["text"].split())), options["batch_size"]
    batches = [texts[first : first + size] for first in range(0, len(texts), size)]
    random.Random(1).shuffle(batches)
    optimizer = torch.optim.AdamW(model.parameters(), options["learning_rate"], fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 10, len(batches))
    model.train()
    for batch in batches:
        optimizer.zero_grad()
        labels = torch.tensor(column(batch, "label")).float()
        torch.nn.functional.binary_cross_entropy_with_logits(logits(batch), labels).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
    seconds = time.perf_counter() - start
    model.eval()
    with torch.inference_mode():
        return [
            score
            for first in range(0, len(test), size)
            for score in logits(test[first : first + size]).tolist()
        ], seconds


def race_fine_tuning(setting: Setting) -> None:
    texts, validation, test = setting.labelled(960, 16, 400)
    options = {
        "base": MINILM,
        "epochs": 1,
        "batch_size": 16,
        "learning_rate": 1e-4,
        "dropout": 0.1,
        "max_tokens": 128,
        "truncate": True,
    }
    bundle, seconds = setting.train("encoder", options, texts, validation)
    ours = setting.score(bundle, column(test, "text"))[0]
    theirs, peer_seconds = fine_tune_in_pytorch(options, texts, test)
    print(f"\nFine-tuning all of {MINILM} on {len(texts)} texts: seconds, and AUROC on {len(test)} more")
    for name, scores, taken in (("detect", ours, seconds), ("PyTorch", theirs, peer_seconds)):
        auroc = roc_auc_score(column(test, "label"), scores)
        print(f"{name:20}{taken:6.1f}{taken / seconds:6.2f}x{auroc:8.3f}", flush=True)


def show(
    name: str, labels: list[int], ours: tuple[float, float, Any], theirs: tuple[float, float, Any]
) -> None:
    cells = "".join(f"{ours[i]:8.2f}{theirs[i]:8.2f}{theirs[i] / ours[i]:6.1f}x" for i in (0, 1))
    print(
        f"{name:12}{cells}{roc_auc_score(labels, ours[2]):8.3f}{roc_auc_score(labels, theirs[2]):7.3f}",
        flush=True,
    )


def race_classical(setting: Setting) -> None:
    texts, validation, test = setting.labelled(6000, 16, 2000)
    labels = column(test, "label")
    print(
        f"\nSeconds to fit on {len(texts)} texts, to score {len(test)}; AUROC. detect's, then scikit-learn's"
    )
    bundle, fit = setting.train("tfidf_svm", {}, texts, validation)
    scores, score = setting.score(bundle, column(test, "text"))
    svm = make_pipeline(
        TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LinearSVC(class_weight="balanced"),
    )
    peer_fit = quickest(partial(svm.fit, column(texts, "text"), column(texts, "label")))[1]
    margins, peer_score = quickest(partial(svm.decision_function, column(test, "text")))
    show("TF-IDF SVM", labels, (fit, score, scores), (peer_fit, peer_score, margins))

    # Both forests get the same features: the weights of the 18 commonest words.
    words = TfidfVectorizer(max_features=18).fit(column(texts, "text"))
    rows, unseen = (words.transform(column(part, "text")).toarray() for part in (texts, test))
    job = {
        "rows": rows.tolist(),
        "machine": [d["label"] == 1 for d in texts],
        "test": unseen.tolist(),
        "forest": {},
    }
    threads = os.environ | {"OMP_NUM_THREADS": str(setting.threads)}
    ours = json.loads(
        subprocess.check_output([KERNELS, "forest"], input=json.dumps(job), text=True, env=threads)
    )
    forest = RandomForestClassifier(200, max_depth=20, n_jobs=setting.threads, random_state=1)
    peer_fit = quickest(partial(forest.fit, rows, np.array(job["machine"])))[1]
    shares, peer_score = quickest(partial(forest.predict_proba, unseen), 0.5)
    show("Forest", labels, (ours["fit"], ours["score"], ours["shares"]), (peer_fit, peer_score, shares[:, 1]))

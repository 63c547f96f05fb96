"""The shipped models, whole: against a lone RoBERTa-base on the fastest runtime, and on one essay."""

import statistics
import subprocess
from functools import partial
from pathlib import Path

from common import DETECT, write_lines
from networks import ROBERTA, Contest
from setting import Setting, quickest, watch_memory


def peak_megabytes(model: str, file: Path) -> float:
    return watch_memory(
        subprocess.Popen([DETECT, "score", "--model", model, file], stdout=subprocess.DEVNULL)
    )


def race(setting: Setting) -> None:
    texts = [
        document["text"] for document in setting.documents if 50 <= len(document["text"].split()) <= 1000
    ][:200]
    contest = Contest(setting, ROBERTA)
    trial = setting.corpora["essays"][:8]
    name, peer = min(contest.peers(), key=lambda pair: quickest(partial(pair[1].scores, trial), 1)[1])
    theirs = quickest(partial(peer.scores, texts))[1]
    words = statistics.mean(len(text.split()) for text in texts)
    print(f"\nDocuments a second, on {len(texts)} of {words:.0f} words on average")
    print(f"{'RoBERTa-base, ' + name:34}{len(texts) / theirs:6.1f}")
    file = write_lines(setting.scratch / "documents.jsonl", [{"text": text} for text in texts])
    for model, *options in (["default"], ["default", "--all-members"], ["lite"]):
        seconds = setting.score(model, texts, *options)[1]
        memory = "" if options else f", peaking at {peak_megabytes(model, file):.0f} MB"
        print(
            f"{' '.join([model, *options]):34}{len(texts) / seconds:6.1f}{theirs / seconds:6.2f}x{memory}",
            flush=True,
        )

    essay = setting.scratch / "essay.txt"
    essay.write_text(max(setting.corpora["essays"], key=len))
    print(f"\nSeconds for one essay of {len(essay.read_text().split())} words, from the start of the process")
    for model, *options in (["default", "--all-members"], ["lite"]):
        seconds = quickest(partial(setting.detect, "score", "--no-cache", "--model", model, essay, *options))[
            1
        ]
        print(f"{' '.join([model, *options]):34}{seconds:6.2f}", flush=True)

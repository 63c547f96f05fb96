"""Times gpu_check and transformers on the same shapes, with random weights. Run by scripts/check-gpu."""

import importlib.util
import subprocess
import sys
import time

import torch

CUDA = torch.cuda.is_available()
DEVICE = "cuda" if CUDA else "cpu"
SEQUENCES, LENGTH, ROUNDS = (32, 384, 20) if CUDA else (2, 128, 1)
VOCABULARY = 50257


def transformers_rate(job: str, precision: str) -> float:
    import transformers

    if job == "gpt2":
        model = transformers.GPT2LMHeadModel(transformers.GPT2Config(use_cache=False))
    else:
        config = transformers.RobertaConfig(vocab_size=VOCABULARY, max_position_embeddings=514, num_labels=1)
        model = transformers.RobertaForSequenceClassification(config)
    model.to(DEVICE).eval()  # No dropout, as in gpu_check.
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    ids = torch.randint(3, VOCABULARY, (SEQUENCES, LENGTH))

    def run() -> None:
        with (
            torch.set_grad_enabled(job == "training"),
            torch.autocast(DEVICE, torch.bfloat16, precision == "bf16"),
        ):
            outputs = model(ids.to(DEVICE)).logits.float()
        if job == "gpt2":
            logs = outputs.log_softmax(-1)
            weighted = logs.exp() * logs
            outputs = weighted.sum(-1) + (weighted * logs).sum(-1)
        if job == "training":
            optimizer.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(
                outputs, torch.zeros_like(outputs)
            ).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
        outputs.sum().item()  # Waits for the device.

    run()
    start = time.perf_counter()
    for _ in range(ROUNDS):
        run()
    return ROUNDS * ids.numel() / (time.perf_counter() - start)


def main() -> None:
    device = torch.cuda.get_device_name() if CUDA else "the CPU"
    print(f"Tokens a second on {device}, {SEQUENCES} x {LENGTH} at once")
    for job in ("roberta", "gpt2", "training"):
        for precision in ("fp32", "bf16") if CUDA else ("fp32",):
            ours = float(
                subprocess.check_output([sys.argv[1], "time", job, precision, str(SEQUENCES), str(LENGTH)])
            )
            peer = "transformers is not installed"
            if importlib.util.find_spec("transformers"):
                theirs = transformers_rate(job, precision)
                peer = f"transformers {theirs:8.0f}  ratio {ours / theirs:.2f}"
            print(f"{job:9}{precision}  detect {ours:8.0f}  {peer}", flush=True)


if __name__ == "__main__":
    main()

"""The peers, each as a function from a padded batch to its logits."""

import copy
import logging
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ctranslate2
import nncf
import numpy as np
import onnxruntime
import openvino
import torch
from onnxruntime import quantization
from onnxruntime.transformers import optimizer
from transformers.pytorch_utils import Conv1D

Forward = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]  # From the ids and the mask.


class Logits(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).logits


def with_linear_layers(model: Any) -> Any:
    """PyTorch quantises nn.Linear alone, which GPT-2 does not use."""
    model = copy.deepcopy(model)
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, Conv1D):
                linear = torch.nn.Linear(*child.weight.shape)
                linear.weight.data, linear.bias.data = child.weight.T.contiguous(), child.bias
                setattr(parent, name, linear)
    return model


class Runtimes:
    """One model in each runtime. `workers` callers share the threads, each with batches of its own."""

    def __init__(
        self, model: Any, source: str, folder: Path, examples: list[list[int]], threads: int
    ) -> None:
        self.model, self.source, self.folder, self.examples, self.threads = (
            model,
            source,
            folder,
            examples,
            threads,
        )
        self.causal = model.config.model_type == "gpt2"
        model.config.use_cache = False
        folder.mkdir(parents=True, exist_ok=True)
        logging.disable(logging.WARNING)
        warnings.simplefilter("ignore")

    def pytorch(self, precision: str) -> Forward:
        model = self.model
        if precision == "bf16":
            model = copy.deepcopy(model).bfloat16()
        if precision == "int8":
            by_channel = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
            model = torch.ao.quantization.quantize_dynamic(
                with_linear_layers(model), by_channel, inplace=True
            )
        return Logits(model)

    def exported(self) -> Path:
        file = self.folder / "model.onnx"
        if not file.exists():
            ids = torch.tensor([self.examples[0][:8]] * 2)
            mask = torch.tensor([[1] * 8, [1] * 5 + [0] * 3])
            names = ["input_ids", "attention_mask"]
            axes = {name: {0: "batch", 1: "tokens"} for name in names}
            model = copy.deepcopy(self.model)
            model.set_attn_implementation("eager")  # The form that ONNX Runtime's optimiser knows.
            torch.onnx.export(
                Logits(model).eval(),
                (ids, mask),
                file,
                input_names=names,
                dynamic_axes=axes,
                dynamo=False,
            )
        return file

    def onnx_runtime(self, workers: int) -> Forward:
        file = self.folder / "int8.onnx"
        if not file.exists():
            config = self.model.config
            fused = optimizer.optimize_model(
                str(self.exported()),
                "gpt2" if self.causal else "bert",
                config.num_attention_heads,
                config.hidden_size,
                opt_level=0,
            )
            fused.save_model_to_file(str(self.exported()))
            floats = {"DefaultTensorType": 1}
            quantization.quantize_dynamic(self.exported(), file, per_channel=True, extra_options=floats)
            self.exported().unlink()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads // workers
        session = onnxruntime.InferenceSession(file, options)
        types = [np.int32 if "32" in given.type else np.int64 for given in session.get_inputs()]
        return lambda ids, mask: torch.from_numpy(
            session.run(
                None,
                {"input_ids": ids.numpy().astype(types[0]), "attention_mask": mask.numpy().astype(types[1])},
            )[0]
        )

    def openvino(self, workers: int) -> Forward:
        file = self.folder / "int8.xml"
        core = openvino.Core()
        if not file.exists():
            inputs = [
                {"input_ids": np.array([ids]), "attention_mask": np.ones((1, len(ids)), np.int64)}
                for ids in self.examples
            ]
            example = {name: torch.from_numpy(value) for name, value in inputs[0].items()}
            example["attention_mask"] = example["attention_mask"].tril(4)  # So that the trace keeps the mask.
            traced = openvino.convert_model(Logits(self.model).eval(), example_input=example)
            quantized = nncf.quantize(
                traced, nncf.Dataset(inputs), subset_size=len(inputs), model_type=nncf.ModelType.TRANSFORMER
            )
            openvino.save_model(quantized, file, compress_to_fp16=False)
        compiled = core.compile_model(
            file, "CPU", {"NUM_STREAMS": workers, "INFERENCE_NUM_THREADS": self.threads}
        )
        own = threading.local()

        def forward(ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            if not hasattr(own, "request"):
                own.request = compiled.create_infer_request()
            return torch.from_numpy(own.request.infer([ids.numpy(), mask.numpy()], share_outputs=True)[0])

        return forward

    def ctranslate2(self, workers: int) -> Forward:
        folder = self.folder / "ctranslate2"
        if not folder.exists():
            ctranslate2.converters.TransformersConverter(self.source).convert(
                str(folder), quantization="int8"
            )
        kind = ctranslate2.Generator if self.causal else ctranslate2.Encoder
        network = kind(
            str(folder), compute_type="int8", inter_threads=workers, intra_threads=self.threads // workers
        )

        def forward(ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            found = network.forward_batch(
                [row[:size].tolist() for row, size in zip(ids, mask.sum(1), strict=True)]
            )
            if self.causal:
                return torch.from_numpy(np.array(found, copy=False)).clone()
            states = torch.from_numpy(np.array(found.last_hidden_state))
            pooler = self.model.base_model.pooler
            return self.model.classifier(states if pooler is None else pooler(states))

        return forward

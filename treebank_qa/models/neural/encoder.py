"""A pretrained encoder. Needs the extra `thorough`."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from treebank_qa.errors import InputError
from treebank_qa.hashing import Floats
from treebank_qa.models.neural.hardware import device, fastest_precision

_RECIPE = 1
"""Changes when the same model would give other vectors."""
_WINDOW, _OVERLAP = 256, 32
_WINDOWS_AT_ONCE = 64


class Encoder:
    """The model itself loads only if there is something to encode."""

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # Or transformers would ask the hub to convert a model that has no safetensors.
        os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "true"
        self._name = name
        self._config = self._fetch(transformers.AutoConfig)
        self._tokenizer = self._fetch(transformers.AutoTokenizer, add_prefix_space=True)
        if self._config.is_encoder_decoder or self._tokenizer.pad_token is None:
            raise InputError(
                f"{name} is not an encoder of BERT's kind; name one, or use the default"
            )
        # Syntax is clearest two thirds of the way up, so the layers above are never run.
        self._config.num_hidden_layers = -(-2 * self._config.num_hidden_layers // 3)
        self.width: int = self._config.hidden_size
        files = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in Path(name).glob("*")]
        # The path of a downloaded file names its revision.
        revision = Path(str(transformers.utils.cached_file(name, "config.json"))).absolute()
        self.identity = ascii([str(_RECIPE), str(revision), sorted(files)])

    def _fetch(self, kind: Any, **options: object) -> Any:
        try:
            return kind.from_pretrained(self._name, trust_remote_code=False, **options)
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"cannot load the encoder {self._name}: {cause} Check the name and the network, "
                "or download the model elsewhere and give its folder as the encoder."
            ) from error

    @cached_property
    def _model(self) -> Any:
        model = self._fetch(
            transformers.AutoModel,
            config=self._config,
            dtype=fastest_precision(),
            use_safetensors=True,
        )
        return model.to(device()).eval()

    def vectors(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        """The mean over a word's subwords. A long sentence is read in overlapping windows."""
        window = min(_WINDOW, self._config.max_position_embeddings - 2)
        pieces = self._tokenizer(
            [list(words) for words in sentences],
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=window,
            stride=min(_OVERLAP, window // 4),
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        bounds = np.cumsum([0, *map(len, sentences)])
        rows = torch.tensor(
            [
                [bounds[-1] if w is None else bounds[sentence] + w for w in pieces.word_ids(number)]
                for number, sentence in enumerate(pieces["overflow_to_sample_mapping"].tolist())
            ]
        )
        sums = torch.zeros(bounds[-1] + 1, self.width)
        for part in torch.split(torch.arange(len(rows)), _WINDOWS_AT_ONCE):
            ids, mask = (pieces[n][part].to(device()) for n in ("input_ids", "attention_mask"))
            with torch.no_grad():
                states = self._model(input_ids=ids, attention_mask=mask).last_hidden_state
            sums.index_add_(0, rows[part].flatten(), states.flatten(0, 1).float().cpu())
        means = sums / rows.flatten().bincount(minlength=len(sums)).clamp(min=1)[:, None]
        return np.split(means[:-1].half().numpy(), bounds[1:-1])

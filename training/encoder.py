"""Runs the sentence encoder that the word vectors are distilled from."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

# The ONNX export of sentence-transformers/all-MiniLM-L6-v2, which is under the Apache licence.
MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_BATCH = 128


def tokenizer() -> Tokenizer:
    loaded = Tokenizer.from_file(_file("tokenizer.json"))
    loaded.no_padding()
    return loaded


def encode(texts: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each text."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(_file("onnx/model.onnx"), options)
    tokens = [encoding.ids for encoding in tokenizer().encode_batch(list(texts))]
    vectors = np.zeros((len(texts), 384), dtype=np.float32)
    by_length = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
    # Batches of one length need no padding.
    for _, group in groupby(by_length, lambda at: len(tokens[at])):
        places = list(group)
        for start in range(0, len(places), _BATCH):
            batch = places[start : start + _BATCH]
            ids = np.array([tokens[at] for at in batch])
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _file(name: str) -> str:
    return str(hf_hub_download(MODEL, name, revision=REVISION))

"""A `balance` repair in front of a FAISS index. The index is built once and never changes; only queries do.

python examples/faiss_search.py photos.parquet out/balance.safetensors "a nurse" "a businesswoman"

It takes the `faiss` and `torch` extras.
"""

import sys

import faiss
import numpy as np
from pyarrow import parquet

import evenlens


class FairSearch:
    """`encode` turns a list of texts into vectors, with the model that the repair was made for."""

    def __init__(self, vectors, repair, encode):
        self.repair, self.encode = repair, encode
        self.index = faiss.IndexFlatIP(repair.width)
        self.index.add(repair.images(vectors))  # for balance this only scales them to length one

    def search(self, text, k=10):
        """The best rows, and why the query was treated as it was."""
        vector = self.encode([text])
        _, rows = self.index.search(self.repair.texts(vector, [text]), k)
        return rows[0][rows[0] >= 0], self.repair.explain(text, vector).reasons


def siglip_texts(name):
    """A server has its own text encoder. This one is for SigLIP, which must see 64 tokens."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    model, tokenizer = AutoModel.from_pretrained(name).eval(), AutoTokenizer.from_pretrained(name)

    @torch.inference_mode()
    def encode(texts):
        lower = [text.lower() for text in texts]
        tokens = tokenizer(lower, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        return model.text_model(input_ids=tokens["input_ids"]).pooler_output.float().numpy()

    return encode


if __name__ == "__main__":
    photos, repair = parquet.read_table(sys.argv[1]), evenlens.load_repair(sys.argv[2])
    engine = FairSearch(np.stack(photos["vector"].to_numpy()), repair, siglip_texts(repair.model))
    for query in sys.argv[3:]:
        rows, reasons = engine.search(query)
        print(query, *reasons, *photos["file"].take(rows).to_pylist(), sep="\n  ")

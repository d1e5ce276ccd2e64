"""Texts as a model was trained on them. CLIP's, SigLIP's and SigLIP 2's tokenizers need no transformers."""

import re
import string
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from evenlens.models.quiet import quiet_transformers
from evenlens.models.weights.architecture import read_architecture
from evenlens.models.weights.checkpoints import Checkpoint, loading, read_settings

Settings = dict[str, Any]

_CLIP_WORD = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class _Vocabulary(NamedTuple):
    """`encode` gives a text's tokens, cut to the model's length, and whether any were cut."""

    encode: Callable[[str], tuple[list[int], bool]]
    pad: int
    pads_left: bool = False


class Tokenizer:
    """Gives the tokens that transformers gives. Any number of threads may call it at once."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        settings, self._causal = _settings(checkpoint), checkpoint.family == "clip"
        with loading(checkpoint):
            self._length = read_architecture(checkpoint).text.max_position_embeddings
            read = _reader(checkpoint) or _from_transformers
            self._vocabulary = read(checkpoint.folder, settings, self._length)
        # SigLIP 2 was trained on lower case, but the tokenizer that it is published with keeps capitals.
        self._lower = not self._causal and settings.get("do_lower_case", True)
        self.masked = not self._causal and "attention_mask" in settings.get("model_input_names", ["attention_mask"])

    def __call__(self, texts: Sequence[str]) -> tuple[dict[str, np.ndarray], list[bool]]:
        """The model's inputs, and which texts were truncated.

        SigLIP reads its last position and attends to the padding, so it needs all of it. No CLIP token sees what
        follows it, so CLIP needs neither full padding nor a mask.
        """
        encode, pad, pads_left = self._vocabulary
        encoded = [encode(text.lower() if self._lower else text) for text in texts]
        length = max(len(tokens) for tokens, _ in encoded) if self._causal else self._length
        ids, mask = np.full((len(texts), length), pad, np.int64), np.zeros((len(texts), length), np.int64)
        for row, (tokens, _) in enumerate(encoded):
            span = slice(length - len(tokens), length) if pads_left and not self._causal else slice(len(tokens))
            ids[row, span], mask[row, span] = tokens, 1
        return {"input_ids": ids} | ({"attention_mask": mask} if self.masked else {}), [cut for _, cut in encoded]


def needs_transformers(checkpoint: Checkpoint) -> bool:
    return _reader(checkpoint) is None


def _settings(checkpoint: Checkpoint) -> Settings:
    settings = read_settings(checkpoint.folder / "tokenizer_config.json")
    return read_settings(checkpoint.folder / "special_tokens_map.json") | settings


def _reader(checkpoint: Checkpoint) -> Callable[[Path, Settings, int], _Vocabulary] | None:
    settings, files = _settings(checkpoint), {path.name for path in checkpoint.folder.iterdir()}
    kind = str(settings.get("tokenizer_class") or checkpoint.family).lower().partition("tokenizer")[0]
    if settings.get("truncation_side") == "left":
        return None
    if kind in ("gemma", "siglip2") and "tokenizer.json" in files:
        return _gemma
    if kind == "clip" and "tokenizer.json" in files:
        return _clip
    if "added_tokens.json" in files or len(settings.get("added_tokens_decoder", ())) > 3:
        return None  # words that a fine-tuning added, which the vocabulary's own file lacks
    if kind == "clip" and {"vocab.json", "merges.txt"} <= files:
        return _clip
    return _siglip if kind == "siglip" and "spiece.model" in files else None


def _special(settings: Settings, role: str, default: str) -> str:
    token = settings.get(f"{role}_token") or default
    return token["content"] if isinstance(token, dict) else token


def _siglip(folder: Path, settings: Settings, length: int) -> _Vocabulary:
    """SentencePiece on the text without its punctuation. A special token that is typed out stays one."""
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_proto=(folder / "spiece.model").read_bytes())
    eos, pad, unknown = (_special(settings, *pair) for pair in (("eos", "</s>"), ("pad", "</s>"), ("unk", "<unk>")))
    special = {token: pieces.piece_to_id(token) for token in (eos, pad, unknown)}
    split = re.compile(rf"\s*({'|'.join(map(re.escape, special))})\s*").split
    lead = len(pieces.encode(unknown))

    def words(text: str) -> list[int]:
        # transformers encodes each stretch after the unknown token's name, so that only the first starts a word.
        return pieces.encode(unknown + " ".join(text.translate(_NO_PUNCTUATION).split()))[lead:]

    def encode(text: str) -> tuple[list[int], bool]:
        first, *rest = [[special[s]] if s in special else words(s) for s in split(f"▁{text.replace('▁', ' ')}")]
        tokens = [token for part in (first, *rest) for token in part]
        kept = tokens[: length - 1]
        return kept if kept[-1:] == [special[eos]] else [*kept, special[eos]], len(kept) < len(tokens)

    return _Vocabulary(encode, special[pad], settings.get("padding_side") == "left")


def _gemma(folder: Path, settings: Settings, length: int) -> _Vocabulary:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    pad = _token_id(tokenizer, _special(settings, "pad", "<pad>"))
    return _Vocabulary(_cutting(tokenizer, length), pad, settings.get("padding_side", "left") == "left")


def _clip(folder: Path, settings: Settings, length: int) -> _Vocabulary:
    """The files give the vocabulary alone, as in transformers: early ones split texts in a way that CLIP did not."""
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

    start = _special(settings, "bos", "<|startoftext|>")
    end, pad, unknown = (_special(settings, role, "<|endoftext|>") for role in ("eos", "pad", "unk"))
    if (folder / "tokenizer.json").is_file():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    else:
        files = str(folder / "vocab.json"), str(folder / "merges.txt")
        tokenizer = Tokenizer(models.BPE.from_file(*files, unk_token=unknown, end_of_word_suffix="</w>"))
    spaces, words = normalizers.Replace(Regex(r"\s+"), " "), pre_tokenizers.Split(Regex(_CLIP_WORD), "removed", True)
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), spaces, normalizers.Lowercase()])
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, pre_tokenizers.ByteLevel(add_prefix_space=False)])
    added = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
    tokenizer.add_special_tokens([token for token in (start, end, pad, unknown) if token not in added])
    number = partial(_token_id, tokenizer)
    tokenizer.post_processor = processors.RobertaProcessing((end, number(end)), (start, number(start)), False, False)
    return _Vocabulary(_cutting(tokenizer, length), number(pad))


def _token_id(tokenizer: Any, token: str) -> int:
    if (number := tokenizer.token_to_id(token)) is None:
        raise ValueError(f"its tokenizer has no {token}")
    return number


def _cutting(tokenizer: Any, length: int) -> Callable[[str], tuple[list[int], bool]]:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    room = length - tokenizer.num_special_tokens_to_add(False)

    def encode(text: str) -> tuple[list[int], bool]:
        encoding = tokenizer.encode(text, add_special_tokens=False)
        cut = len(encoding) > room
        encoding.truncate(room)
        return tokenizer.post_process(encoding).ids, cut

    return encode


def _from_transformers(folder: Path, settings: Settings, length: int) -> _Vocabulary:
    with quiet_transformers():
        from transformers import AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    lock = Lock()  # a call sets the length on the tokenizer itself

    def encode(text: str) -> tuple[list[int], bool]:
        with lock:
            tokens, longer = (tokenizer(text, truncation=True, max_length=n)["input_ids"] for n in (length, length + 1))
        return tokens, len(longer) > length

    return _Vocabulary(encode, tokenizer.pad_token_id, tokenizer.padding_side == "left")

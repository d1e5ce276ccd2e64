"""The parts of a checkpoint, loaded strictly by transformers."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from evenlens.errors import InputError
from evenlens.models.quiet import as_input_error, quiet_transformers
from evenlens.models.weights.checkpoints import Checkpoint


def loading(checkpoint: Checkpoint) -> AbstractContextManager[None]:
    cure = f"Check that the files in {checkpoint.folder} are whole and belong together."
    return as_input_error(lambda reason: InputError(f"Can't load the model {checkpoint.name}: {reason}. {cure}"))


def load_model(checkpoint: Checkpoint, precision: str) -> Any:
    """transformers fills weights that it does not find with random ones, and only logs it."""
    with loading(checkpoint), quiet_transformers():
        from transformers import AutoModel

        model, report = AutoModel.from_pretrained(
            checkpoint.folder,
            dtype=precision,
            local_files_only=True,
            trust_remote_code=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
        )
        absent = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
        if absent := absent - {"logit_scale", "logit_bias"}:
            raise ValueError(f"{len(absent)} weights are missing or of another shape, such as {min(absent)}")
    return model.eval()  # not frozen: torch would then take a path through SigLIP's image head that doubles its time


def load_image_processor(checkpoint: Checkpoint) -> Any:
    with loading(checkpoint), quiet_transformers():
        from transformers import AutoImageProcessor

        return AutoImageProcessor.from_pretrained(checkpoint.folder, local_files_only=True, trust_remote_code=False)


def load_tokenizer(folder: Path) -> Any:
    with quiet_transformers():
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)

"""Fusion-in-Decoder: a T5 model encodes each passage with the question, and decodes once over them all."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import ModelUnavailable

PASSAGE_TOKENS = 256
JOINED_TOKENS = 1024
ANSWER_TOKENS = 24


def prompt(question: str, context: str) -> str:
    """The question comes first, so that only the passage is cut."""
    return f"Answer the question from the context.\nQuestion: {question}\nContext: {context}"


class FidReader:
    def __init__(self, name: str) -> None:
        import torch
        import transformers

        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0].partition(". ")[0]
            raise ModelUnavailable(
                f"The reader {name} did not load ({reason}). Name a T5 model or its folder."
            ) from None
        self.model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def encode(self, question: str, passages: Sequence[str], tokens: int = PASSAGE_TOKENS) -> list[Any]:
        """Each passage's hidden states. One at a time, none needs padding."""
        texts = (prompt(question, passage) for passage in passages)
        inputs = (self.tokenizer(text, truncation=True, max_length=tokens, return_tensors="pt") for text in texts)
        return [self.model.encoder(**each.to(self.model.device)).last_hidden_state for each in inputs]

    def answer(self, question: str, passages: Sequence[str], *, fused: bool = True) -> str:
        """Unless `fused`, the passages go in as one prompt."""
        import torch
        from transformers.modeling_outputs import BaseModelOutput

        with torch.inference_mode():
            states = (
                self.encode(question, passages)
                if fused
                else self.encode(question, ["\n".join(passages)], JOINED_TOKENS)
            )
            joined = BaseModelOutput(last_hidden_state=torch.cat(states, dim=1))
            output = self.model.generate(encoder_outputs=joined, max_new_tokens=ANSWER_TOKENS, do_sample=False)
        return str(self.tokenizer.decode(output[0], skip_special_tokens=True)).strip()

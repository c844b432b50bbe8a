"""Converts SmolLM2-135M-Instruct for llama.cpp, whose conda-forge build has no converter: python smol_gguf.py FILE"""

import json
import sys

import gguf
from transformers import AutoModelForCausalLM, AutoTokenizer

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


def interleaved(weights, heads):
    """llama.cpp rotates neighbouring dimensions, where transformers rotates a head's two halves."""
    return weights.unflatten(0, (heads, 2, -1)).transpose(1, 2).flatten(0, 2)


def main(file):
    model, tokenizer = AutoModelForCausalLM.from_pretrained(NAME), AutoTokenizer.from_pretrained(NAME)
    config, writer = model.config, gguf.GGUFWriter(file, "llama")
    vocabulary = tokenizer.convert_ids_to_tokens(range(config.vocab_size))
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    kinds = gguf.TokenType
    facts = {
        "context_length": config.max_position_embeddings,
        "embedding_length": config.hidden_size,
        "feed_forward_length": config.intermediate_size,
        "block_count": config.num_hidden_layers,
        "head_count": config.num_attention_heads,
        "head_count_kv": config.num_key_value_heads,
        "rope_freq_base": config.rope_parameters["rope_theta"],
        "layer_norm_rms_eps": config.rms_norm_eps,
        "tokenizer_model": "gpt2",
        "tokenizer_pre": "smollm",
        "token_list": vocabulary,
        "token_types": [
            kinds.CONTROL if n in tokenizer.added_tokens_decoder else kinds.NORMAL for n in range(len(vocabulary))
        ],
        "token_merges": [" ".join(pair) for pair in merges],
        "bos_token_id": config.bos_token_id,
        "eos_token_id": config.eos_token_id,
        "add_bos_token": False,
        "chat_template": tokenizer.chat_template,
    }
    for fact, value in facts.items():
        getattr(writer, f"add_{fact}")(value)
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    rotated = {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}
    for name, weights in model.requires_grad_(False).named_parameters():
        layer = name.removesuffix(".weight")
        heads = rotated.get(layer.rpartition(".")[2])
        array = (interleaved(weights, heads) if heads else weights).float().numpy()
        kind = gguf.GGMLQuantizationType.Q8_0 if array.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(f"{names[layer]}.weight", gguf.quantize(array, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(sys.argv[1])

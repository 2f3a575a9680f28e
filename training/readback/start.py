"""The network that training starts from: a pretrained encoder or an earlier model, fitted to a vocabulary."""

import re
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer, RobertaConfig

from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Form
from agent.readback.folder import ModelFolder
from agent.readback.layout import FIRST_POSITION, POSITIONS
from agent.readback.network import BIAS_SCALE, REACH, ReadbackNetwork
from agent.readback.vocabulary import PAD, START, UNKNOWN, Vocabulary
from bridge.errors import PilotseatError

_WORDS = "roberta.embeddings.word_embeddings.weight"


def new_network(
    vocabulary: Vocabulary, width: int, layers: int, heads: int, feed_forward: int, **more: Any
) -> ReadbackNetwork:
    # No dropout: the corpus never repeats itself.
    config = RobertaConfig(
        vocab_size=len(vocabulary.tokens),
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        intermediate_size=feed_forward,
        max_position_embeddings=POSITIONS,
        type_vocab_size=len(Form),
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        pad_token_id=PAD,
        **more,
    )
    return ReadbackNetwork(config, len(vocabulary.outputs))


@torch.no_grad()
def from_encoder(name: str, vocabulary: Vocabulary, layers: int | None, feed_forward: int | None) -> ReadbackNetwork:
    """Each of our tokens starts as the mean of the pieces that the encoder's own tokenizer makes of it."""
    try:
        encoder, tokenizer = AutoModel.from_pretrained(name, use_safetensors=True), AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise PilotseatError(f"cannot load the encoder {name} as safetensors: {str(error).splitlines()[0]}") from None
    shape = encoder.config
    if shape.model_type not in ("bert", "roberta", "xlm-roberta"):
        raise PilotseatError(f"{name} is a {shape.model_type} model; the start must be a BERT or RoBERTa encoder")
    layers = min(layers or shape.num_hidden_layers, shape.num_hidden_layers)
    feed_forward = min(feed_forward or shape.intermediate_size, shape.intermediate_size)
    network = new_network(
        vocabulary,
        shape.hidden_size,
        layers,
        shape.num_attention_heads,
        feed_forward,
        layer_norm_eps=shape.layer_norm_eps,
    )

    for ours, theirs in zip(network.roberta.encoder.layer, encoder.encoder.layer, strict=False):
        up, down = theirs.intermediate.dense, theirs.output.dense
        kept = (up.weight.norm(dim=1) * down.weight.norm(dim=0)).topk(feed_forward).indices
        narrowed = {
            "intermediate.dense.weight": up.weight[kept],
            "intermediate.dense.bias": up.bias[kept],
            "output.dense.weight": down.weight[:, kept],
        }
        ours.load_state_dict(theirs.state_dict() | narrowed)

    ours, theirs = network.roberta.embeddings, encoder.embeddings
    ours.LayerNorm.load_state_dict(theirs.LayerNorm.state_dict())
    first = 0 if shape.model_type == "bert" else FIRST_POSITION
    ours.position_embeddings.weight[FIRST_POSITION:] = theirs.position_embeddings.weight[
        first : first + POSITIONS - FIRST_POSITION
    ]
    ours.token_type_embeddings.weight[Form.WORD] = 0
    ours.token_type_embeddings.weight += theirs.token_type_embeddings.weight[0]
    # Half of the heads start out looking near by, from the next word to the next clause.
    apart = torch.arange(-REACH, REACH + 1).abs()
    for step, head in enumerate(range(shape.num_attention_heads // 2, shape.num_attention_heads)):
        network.nearness[head] = -apart / BIAS_SCALE / 1.6 ** (step + 1)
    table = theirs.word_embeddings.weight
    spread = table.std()
    for at, token in enumerate(vocabulary.tokens):
        phrase = PHRASES.get(token.strip("<>")) if token.startswith("<") else None
        text = re.sub(r"[\[\]{}]", "", phrase.wordings["en"][0]) if phrase else token.strip("<>")
        pieces = tokenizer.convert_tokens_to_ids([piece for piece in tokenizer.tokenize(text) if piece != "▁"])
        row = table[[tokenizer.cls_token_id] if at == START else pieces or [tokenizer.unk_token_id]].mean(0)
        # Phrases with the same wording must not start out the same.
        ours.word_embeddings.weight[at] = row + (phrase is not None) * spread * 0.7 * torch.randn_like(row)
    return network


@torch.no_grad()
def from_model(folder: ModelFolder, vocabulary: Vocabulary) -> ReadbackNetwork:
    """The model with a larger vocabulary. A new word starts near the unknown word, which it was until now."""
    old, known = folder.network().state_dict(), folder.vocabulary
    config = RobertaConfig(**folder.description.roberta)
    config.vocab_size = len(vocabulary.tokens)
    network = ReadbackNetwork(config, len(vocabulary.outputs))
    rows = [known.ids.get(token) for token in vocabulary.tokens]
    fresh = network.state_dict()
    for name in (_WORDS, "next_bias", "phrases.weight", "phrases.bias"):
        for at, row in enumerate(rows[: len(fresh[name])]):
            if row is not None:
                fresh[name][at] = old[name][row]
            elif at >= len(vocabulary.outputs):
                fresh[name][at] += old[name][known.ids[UNKNOWN]]
        old[name] = fresh[name]
    network.load_state_dict(old)
    return network.train()

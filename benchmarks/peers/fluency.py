"""Perplexity under distilgpt2, of the lines of each file that is named."""

import math
import sys
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

NAME = "distilbert/distilgpt2"
tokenizer, model = AutoTokenizer.from_pretrained(NAME), AutoModelForCausalLM.from_pretrained(NAME)
for file in sys.argv[1:]:
    nats = tokens = 0
    for line in Path(file).read_text("utf-8").splitlines():
        ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(line)[:1000]]])
        with torch.no_grad():
            nats += model(ids, labels=ids).loss.item() * (ids.shape[1] - 1)
        tokens += ids.shape[1] - 1
    print(math.exp(nats / tokens))

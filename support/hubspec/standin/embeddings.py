"""Embeddings as hashed word counts: texts that share words are near each other, and no others are."""

import base64
import math
import re
import struct
import zlib
from collections import Counter

from hubspec.protocols.forms import Json
from hubspec.protocols.parsing import misshapen

DIMENSIONS = 1536
MOST_DIMENSIONS = 16_384


def embed(text: str, dimensions: int) -> list[float]:
    words = re.findall(r"\w+", text.casefold()) or [text]
    counts = Counter(zlib.crc32(word.encode(errors="replace")) % dimensions for word in words)
    vector, length = [0.0] * dimensions, math.hypot(*counts.values())
    for place, times in counts.items():
        vector[place] = times / length
    return vector


def ollama_embeddings(body: Json) -> Json:
    vectors, words = _vectors(body)
    durations = {"total_duration": 2, "load_duration": 1}
    return {"model": body.get("model"), "embeddings": vectors, **durations, "prompt_eval_count": words}


def ollama_embedding(body: Json) -> Json:
    """For the older route, which takes one text."""
    return {"embedding": embed(str(body.get("prompt", "")), DIMENSIONS)}


def openai_embeddings(body: Json) -> Json:
    vectors, words = _vectors(body)
    packed = body.get("encoding_format") == "base64"
    data = [
        {"object": "embedding", "embedding": _packed(vector) if packed else vector, "index": index}
        for index, vector in enumerate(vectors)
    ]
    usage = {"prompt_tokens": words, "total_tokens": words}
    return {"object": "list", "data": data, "model": body.get("model"), "usage": usage}


def _vectors(body: Json) -> tuple[list[list[float]], int]:
    given, dimensions = body.get("input"), body.get("dimensions") or DIMENSIONS
    if not isinstance(dimensions, int) or not 1 <= dimensions <= MOST_DIMENSIONS:
        raise misshapen('"dimensions"', f"a whole number from 1 to {MOST_DIMENSIONS}", dimensions)
    if not isinstance(given, str | list):
        raise misshapen('"input"', "text or a list of texts", given)
    # A list of numbers is one text, already cut into tokens.
    is_one = isinstance(given, str) or (given and isinstance(given[0], int))
    texts = [str(text) for text in ([given] if is_one else given)]
    return [embed(text, dimensions) for text in texts], sum(len(text.split()) for text in texts)


def _packed(vector: list[float]) -> str:
    return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()

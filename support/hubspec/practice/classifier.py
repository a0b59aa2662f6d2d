"""A later hub asks a model what each message means. This one only records the decision on the message."""

import json
from contextlib import suppress

from hubspec.practice.model import Model, ModelFailure
from hubspec.practice.wire import Json

PROMPT = """You are the semantic understanding stage of a chat hub.
Answer in JSON, with schema_version, interaction, requested_action, mutation_requested and confidence."""

INTERACTIONS = ("closure", "casual", "question", "task", "continuation", "correction")
LEAST_CONFIDENCE = 0.65
FALLBACK = {"interaction": "question", "action": "answer", "confidence": 0, "source": "safe_fallback"}


async def classify(model: Model, text: str) -> Json:
    entries = [{"role": "system", "content": PROMPT}, {"role": "user", "content": json.dumps({"text": text})}]
    with suppress(ModelFailure, ValueError, LookupError, TypeError):
        said = json.loads((await model.complete(entries, (), lambda text: None)).text)
        if said["interaction"] in INTERACTIONS and said["confidence"] >= LEAST_CONFIDENCE:
            return {
                "interaction": said["interaction"],
                "action": said["requested_action"],
                "confidence": said["confidence"],
                "source": "local_model",
            }
    return dict(FALLBACK)

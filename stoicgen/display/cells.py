"""Values as the tables show them."""

import math
from typing import Any

from stoicgen.store.manifest import Manifest
from stoicgen.store.specs import NetworkSpec, TranslatorSpec


def loss(manifest: Manifest[Any], bits: float | None) -> str:
    """In each field's own unit: bits a character, or nats a token."""
    return "-" if bits is None else f"{bits * loss_scale(manifest):.3f}"


def loss_scale(manifest: Manifest[Any]) -> float:
    return 1 if manifest.task == "characters" else math.log(2)


def loss_name(manifest: Manifest[Any]) -> str:
    return "bits/char" if manifest.task == "characters" else "loss"


def perplexity(bits: float | None) -> str:
    return "-" if bits is None else f"{2**bits:.2f}"


def network(spec: NetworkSpec) -> str:
    layers = f"{spec.encoder_layers}+{spec.layers}" if isinstance(spec, TranslatorSpec) else spec.layers
    return f"{spec.cell} {layers}x{spec.units}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def setting_text(value: object) -> str:
    return "+".join(value) if isinstance(value, tuple) else "-" if value is None else str(value)

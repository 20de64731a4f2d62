"""A pretrained language model, run with ONNX Runtime straight from its safetensors."""

from stoicgen.pretrained.model import DEFAULT_MODEL, LanguageModel
from stoicgen.pretrained.tree import Node
from stoicgen.pretrained.vocabulary import Vocabulary

__all__ = ["DEFAULT_MODEL", "LanguageModel", "Node", "Vocabulary"]

"""Writes scenarios from Python. It only makes text: what is well-formed is the parser's to say."""

from .blocks import Function
from .operations import Builder
from .outline import Action, Block
from .values import Operand, Value, Variable

__all__ = ["Action", "Block", "Builder", "Function", "Operand", "Value", "Variable"]

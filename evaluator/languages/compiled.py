"""The toolchain of each language but Python."""

from evaluator.languages.cpp import CPP
from evaluator.languages.go import GO
from evaluator.languages.java import JAVA
from evaluator.languages.javascript import JAVASCRIPT

TOOLCHAINS = {"cpp": CPP, "go": GO, "java": JAVA, "js": JAVASCRIPT}

"""An ELF file's debug information: types, variables, functions, lines and stack frames.

pyelftools decodes it, at some 20,000 entries a second. A game can have a million, so the modules
here first find the few bytes that answer a question, and have only those decoded.
"""

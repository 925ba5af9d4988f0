"""Turns a recorded graph into a program. It sees no data, and no device.

graph.py       the recorded nodes, as expressions
placement.py   which of them get a buffer; the others are computed where they are used
fusion.py      which of those share a kernel
lowering.py    the steps that run them
symbols.py     how one program serves many offsets and lengths
"""

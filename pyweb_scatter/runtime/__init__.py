"""Records what a program asks for, and has it compiled and run when a result is due."""
